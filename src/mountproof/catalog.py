"""The requirements and scenarios of a suite, as its feature files state them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pytest_bdd.feature import get_feature
from pytest_bdd.parser import Rule, ScenarioTemplate, Step, render_string

from mountproof.errors import HarnessError
from mountproof.package import digest
from mountproof.suite import Suite

ADVISORY = "advisory"
SLOW = "slow"
LAW = "law"
NEEDS = "needs-"
ENCODING = "utf-8-sig"


@dataclass(frozen=True)
class Requirement:
    id: str
    profile: str
    title: str
    source: str
    advisory: bool
    law: bool
    cases: list["Case"] = field(default_factory=list, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Case:
    """A scenario, or one row of an outline."""

    requirement: Requirement
    number: int
    template: ScenarioTemplate
    example: dict[str, str]
    tags: frozenset[str]
    file: str

    @property
    def id(self) -> str:
        return f"{self.requirement.id}/{self.number}"

    @property
    def name(self) -> str:
        title = self.template.name
        unnamed = [value for column, value in self.example.items() if f"<{column}>" not in title]
        return render_string(title, self.example) + (f" [{', '.join(unnamed)}]" if unnamed else "")

    @property
    def advisory(self) -> bool:
        return ADVISORY in self.tags

    @property
    def needs(self) -> list[str]:
        """The capabilities without which it is not applicable."""
        return sorted(tag.removeprefix(NEEDS) for tag in self.tags if tag.startswith(NEEDS))

    @property
    def steps(self) -> list[Step]:
        return self.template.render(self.example).steps

    def answers_to(self, entry: str) -> bool:
        """Whether a key of `[known_failures]` names this case."""
        names = (self.requirement.id, self.name, self.template.name)
        return " ".join(entry.split()).casefold() in (name.casefold() for name in names)


def argument_of(step: Step) -> str:
    """A step's doc string or table."""
    table = step.datatable.raw() if step.datatable else []
    return step.docstring or "\n".join(" | ".join(map(str, row)) for row in table)


def feature_files(suite: Suite) -> list[Path]:
    return sorted(suite.features.rglob("*.feature"))


def file_name(suite: Suite, path: Path) -> str:
    """How reports name a feature file: from `features/` down."""
    return path.relative_to(suite.features.parent.parent).as_posix()


def features_digest(suite: Suite) -> str:
    return digest(*(path.read_text(ENCODING).encode() for path in feature_files(suite)))


@cache
def requirements(suite: Suite) -> list[Requirement]:
    found: dict[str, Requirement] = {}
    for path in feature_files(suite):
        file = file_name(suite, path)
        for template in get_feature(str(path.parent), path.name, ENCODING).scenarios.values():
            stated = _requirement_of(template, suite)
            requirement = found.setdefault(stated.id, stated)
            if requirement != stated:
                raise HarnessError(f"{path}: two rules have the id {stated.id}")
            for example, tags in _rows(template):
                number = len(requirement.cases) + 1
                requirement.cases.append(Case(requirement, number, template, example, tags, file))
    return sorted(found.values(), key=lambda requirement: requirement.id)


def cases(suite: Suite) -> list[Case]:
    return [case for requirement in requirements(suite) for case in requirement.cases]


def _requirement_of(template: ScenarioTemplate, suite: Suite) -> Requirement:
    rule = template.rule or Rule("", "", "", set())
    tags = rule.tags | template.feature.tags
    ids = [tag for tag in tags if re.fullmatch(rf"{suite.prefix}-\d{{3}}", tag)]
    profiles = [tag for tag in tags if tag in suite.profiles]
    source = re.search(r"^\s*Source: (.+?)(\n\s*\n|\Z)", rule.description, re.M | re.S)
    if len(ids) != 1 or len(profiles) != 1 or source is None:
        raise HarnessError(
            f"{template.feature.filename}:{template.line_number}: a scenario needs a Rule with "
            f"one id (@{suite.prefix}-001), one profile and a line that starts with `Source:`"
        )
    cited = " ".join(source[1].split())
    return Requirement(ids[0], profiles[0], rule.name, cited, ADVISORY in tags, LAW in tags)


def _rows(template: ScenarioTemplate) -> Iterator[tuple[dict[str, str], frozenset[str]]]:
    rule_tags = template.rule.tags if template.rule else set()
    tags = frozenset(template.tags | template.feature.tags | rule_tags)
    if not any(template.examples):
        yield {}, tags
    for examples in template.examples:
        for row in examples.as_contexts():
            yield row, tags | examples.tags
