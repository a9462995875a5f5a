"""`mountproof show`: a requirement, with its scenarios as they run."""

import textwrap

from mountproof.base.console import say
from mountproof.base.errors import UsageError
from mountproof.catalog.requirements import Requirement, argument_of, requirements_of
from mountproof.catalog.suite import all_suites


def run(wanted: str) -> int:
    requirement = _find(wanted)
    say(f"{requirement.id} ({requirement.profile}): {requirement.title}")
    say(f"Source: {requirement.source}")
    for case in requirement.cases:
        say(f"\nScenario{' (advisory)' if case.advisory else ''}: {case.name}")
        for step in case.steps:
            say(f"  {step.keyword} {step.name}")
            if argument := argument_of(step):
                say(textwrap.indent(argument, " " * 6))
    return 0


def _find(wanted: str) -> Requirement:
    for suite in all_suites():
        for requirement in requirements_of(suite):
            if requirement.id == wanted:
                return requirement
    raise UsageError(f"no requirement has the id {wanted!r}; see `mountproof list requirements`")
