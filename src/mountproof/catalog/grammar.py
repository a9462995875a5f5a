"""What `mountproof explore` may do in a suite, and the histories that it makes of that."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent


@dataclass(frozen=True)
class Stop:
    """A job is kept in a phase, and there these actions are taken."""

    phase: str
    actions: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlannedJob:
    traits: tuple[str, ...] = ()
    stops: tuple[Stop, ...] = ()


History = tuple[PlannedJob, ...]
"""Each job is submitted while those before it may still be at their last stop."""


@dataclass(frozen=True)
class Grammar:
    traits: Sequence[Sequence[str]]
    """A job draws one from each group. An empty name asks for nothing."""
    actions: Mapping[str, Sequence[str]]
    """For each phase, in the order of a job's life."""
    steps: Callable[[History], Iterable[str]]
    """Its Gherkin steps, with their keywords. None may demand anything of a correct backend."""
    repeating: Collection[str] = ()
    """The actions after which a job may go through its earlier phases again."""
    ending: Collection[str] = ()
    """The actions after which it gets no further stop."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(phase, action) for phase in self.actions for action in self.actions[phase]]


def with_argument(step: str, lines: Iterable[str]) -> str:
    """A step with the lines of its doc string or table below it."""
    return f"{step}\n" + indent("\n".join(lines), "  ")
