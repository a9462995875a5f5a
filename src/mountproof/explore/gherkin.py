"""A history as a feature file."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from mountproof.catalog.grammar import Grammar, History
from mountproof.explore.finding import Finding

FEATURE = """\
Feature: Found by mountproof explore

  {tags}
  Rule: {title}
    Source: {source}

    Scenario: {name}
{steps}
"""


def of_history(grammar: Grammar, history: History) -> str:
    words = {"title": "The laws hold", "source": "the laws", "name": "A history"}
    return FEATURE.format(tags="@HISTORY-1", steps=_steps(grammar, history), **words)


def of_finding(grammar: Grammar, finding: Finding) -> str:
    """One that never repeated is advisory, so that it fails no gate on replay either."""
    return FEATURE.format(
        tags=f"@{finding.id}" + ("" if finding.is_confirmed else " @advisory"),
        title=finding.title,
        source=f"{finding.origin}, against {finding.backend.name}; {finding.repetition}",
        name=finding.name,
        steps=_steps(grammar, finding.history),
    )


def _steps(grammar: Grammar, history: History) -> str:
    return indent("\n".join(_with_and(grammar.steps(history))), " " * 6)


def _with_and(steps: Iterable[str]) -> Iterator[str]:
    previous = ""
    for step in steps:
        keyword, text = step.split(" ", 1)
        yield f"And {text}" if keyword == previous else step
        previous = keyword
