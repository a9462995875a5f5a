"""A failure that exploring has met, and what is known of its cause."""

import zlib
from dataclasses import dataclass, field

from mountproof.base.errors import STAYS_UP
from mountproof.catalog.backend import Backend
from mountproof.catalog.grammar import History, PlannedJob
from mountproof.catalog.requirements import requirements_of
from mountproof.report.result import Outcome, Result

CRASH = "crash"


def symptoms_of(result: Result) -> list[str]:
    """The laws that were broken, unknown ones first. Any other failed step judges nothing."""
    is_crash = result.outcome is Outcome.FAILED and result.expected == STAYS_UP
    return [CRASH] if is_crash else result.laws


@dataclass
class Finding:
    backend: Backend
    symptom: str
    history: History
    """The smallest that has shown it so far."""
    result: Result
    """Of a run of that history which failed."""
    origin: str
    """Which history of which seed it was met in."""
    is_confirmed: bool = False
    is_shrunk: bool = False
    replays: list[bool] = field(default_factory=list)
    """Whether each replay of `history` failed."""
    runs: int = 0
    """Spent on confirming and shrinking it."""
    met: int = 1
    """The number of generated histories that it explains."""

    @property
    def name(self) -> str:
        """The cause: what is left of the history, in a form that another seed would give too."""
        return f"{self.symptom} with {'; then '.join(map(_describe, self.history))}"

    @property
    def id(self) -> str:
        return f"FOUND-{zlib.crc32(self.name.encode()) % 1_000_000:06}"

    @property
    def title(self) -> str:
        rules = (it for it in requirements_of(self.backend.suite) if it.id == self.symptom)
        return next((rule.title for rule in rules), STAYS_UP.capitalize())

    @property
    def repetition(self) -> str:
        return f"repeated {sum(self.replays)} of {len(self.replays)}"

    @property
    def known_as(self) -> str | None:
        names = [name.casefold() for name in (self.id, self.name, self.symptom)]
        entries = self.backend.file.known_failures
        return next((entries[entry] for entry in entries if entry.casefold() in names), None)

    @property
    def gates(self) -> bool:
        return self.is_confirmed and self.known_as is None

    @property
    def label(self) -> str:
        if not self.is_confirmed:
            return "not repeated" if self.replays else "not replayed"
        return "failed" if self.gates else "known failure"

    def explains(self, symptom: str, history: History) -> bool:
        """Whether a history with that symptom holds all that this one needs."""
        jobs = iter(history)
        holds_all = all(any(_holds(job, needed) for job in jobs) for needed in self.history)
        return self.is_confirmed and symptom == self.symptom and holds_all


def _holds(job: PlannedJob, needed: PlannedJob) -> bool:
    events = iter(_events(job))
    return set(needed.traits) <= set(job.traits) and all(it in events for it in _events(needed))


def _events(job: PlannedJob) -> list[tuple[str, str]]:
    return [(stop.phase, action) for stop in job.stops for action in ("", *stop.actions)]


def _describe(job: PlannedJob) -> str:
    traits = f" ({', '.join(job.traits)})" if job.traits else ""
    stops = (f"{' and '.join(stop.actions) or 'a wait'} at {stop.phase}" for stop in job.stops)
    return ", ".join([f"a job{traits}", *stops])
