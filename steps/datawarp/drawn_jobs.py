"""Writes the text of jobs whose sizes, names and layout are drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mountproof.catalog.protocol import State
from mountproof.fakes.datawarp.sizes import parse_size
from mountproof.run.draw import Draw

UNITS = ("", *(prefix + suffix for prefix in "KMGTP" for suffix in ("", "iB", "B")))
POOL_BYTES = 2**60
MAX_BYTES = 2**53
"""A backend may hold sizes as doubles."""


@dataclass(frozen=True)
class Ending:
    commands: str
    states: tuple[State, ...]
    order: str | None = None
    """What its user does once the script has paused."""


def draw_ending(draw: Draw, kind: str) -> Ending:
    match kind:
        case "exit 0":
            return Ending("exit 0", (State.SUCCEEDED,))
        case "low status" | "high status":
            low, high = (1, 125) if kind == "low status" else (126, 255)
            return Ending(f"exit {draw.integer('exit status', low, high)}", (State.FAILED,))
        case "signal":
            signal = draw.choice("signal", ("KILL", "TERM", "ABRT"))
            return Ending(f"ulimit -c 0\ndie {signal}", (State.FAILED, State.CANCELLED))
        case _:
            return Ending("sleep 600 &\npause", (State.CANCELLED,), order=kind)


def draw_capacity(draw: Draw, unit: str | None = None) -> str:
    unit = draw.choice("unit", UNITS) if unit is None else unit
    most = min(9999, MAX_BYTES // parse_size(f"1{unit}") - 1) if unit else 2**40
    return f"{draw.integer('number', 1, most)}{unit}"


@dataclass
class JobText:
    draw: Draw
    layout: str = "plain"
    """Or "continued", "spaced" or "commented"."""
    directives: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)

    def add(self, directive: str, options: Mapping[str, str | None]) -> None:
        """Options without a value are left out. The others come in a drawn order."""
        words = self.draw.shuffled([f"{key}={value}" for key, value in options.items() if value])
        if self.layout == "continued":
            line = f"{directive} " + f" \\\n{directive[:3]} ".join(words)
        else:
            line = ("   " if self.layout == "spaced" else " ").join([directive, *words])
        if self.layout == "commented":
            self.directives.append(f"# Once it was: #DW jobdw capacity=1PiB pool=absent\n\n{line}")
        else:
            self.directives.append(line)

    def __str__(self) -> str:
        return "\n".join([*self.directives, *self.commands])
