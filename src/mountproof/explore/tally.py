"""What an exploration has shown so far."""

from collections import Counter
from dataclasses import dataclass, field

from mountproof.base.exit_status import ExitStatus
from mountproof.catalog.backend import Backend
from mountproof.catalog.grammar import Grammar, History
from mountproof.explore.finding import Finding, symptoms_of
from mountproof.report.result import Outcome, Result


@dataclass
class Tally:
    backend: Backend
    grammar: Grammar
    seed: int
    histories: int = 0
    reached: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each action was taken with the job really in each phase."""
    findings: list[Finding] = field(default_factory=list)
    unexamined: Counter[str] = field(default_factory=Counter)
    """By symptom, the failing histories that no finding explains."""
    cut_short: Counter[str] = field(default_factory=Counter)
    """By step, the histories that no law judged because a step could not be carried out."""
    errors: Counter[str] = field(default_factory=Counter)
    scripted: int = 0
    is_interrupted: bool = False

    def add(self, history: History, result: Result) -> None:
        self.histories += 1
        self.scripted += result.scripted
        stops = (stop for job in history for stop in job.stops)
        for stop, was_reached in zip(stops, result.stops_reached, strict=False):
            self.reached.update((stop.phase, action) for action in stop.actions if was_reached)
        if symptoms := symptoms_of(result):
            self.unexamined[symptoms[0]] += 1
        elif result.outcome is Outcome.ERROR:
            self.errors[result.cause] += 1
        elif result.outcome is Outcome.FAILED:
            self.cut_short[result.message] += 1

    @property
    def missed_pairs(self) -> list[tuple[str, str]]:
        return [pair for pair in self.grammar.pairs if not self.reached[pair]]

    @property
    def problems(self) -> list[str]:
        """Why there is no verdict."""
        problems = [f"{cause} (histories: {count})" for cause, count in self.errors.most_common()]
        was_judged = self.reached and self.histories > self.cut_short.total()
        if self.is_interrupted:
            problems.append("the run was interrupted")
        elif not (was_judged or self.findings or problems):
            problems.append("no history got far enough to be judged; try `mountproof certify`")
        return problems

    @property
    def status(self) -> ExitStatus:
        if self.problems:
            return ExitStatus.HARNESS
        return ExitStatus.FAILED if any(it.gates for it in self.findings) else ExitStatus.PASSED
