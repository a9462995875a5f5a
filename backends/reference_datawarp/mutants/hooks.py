"""Defects of a scheduler that polls for a copy's end, or calls a site's script."""

from __future__ import annotations

from mountproof.backends.reference_datawarp.datawarp import DEFAULT_SECONDS, CallFailed, DataWarp
from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.mutants.registry import mutant


@mutant("any-end-of-a-copy-is-success", caught_by="DW-160")
class IgnoresHowCopyEnded(Lifecycle):
    """Waits until a copy is no longer busy, and does not ask whether it failed."""

    def stage(self, job: Job, function: str) -> None:
        try:
            super().stage(job, function)
        except CallFailed as failure:
            print(failure)


@mutant("polls-for-ever", caught_by="DW-161")
class PollsForEver(DataWarp):
    """Takes each sign of a busy copy for progress, so the stage-in time-out never comes."""

    def seconds(self, function: str) -> float:
        return 10 * DEFAULT_SECONDS if function == "data_in" else super().seconds(function)


@mutant("nonsense-is-success", caught_by="DW-162")
class TakesNonsenseForSuccess(DataWarp):
    """Reads a status that is no number as 0."""

    def call(self, job: Job | None, function: str, *arguments: object) -> str:
        try:
            return super().call(job, function, *arguments)
        except CallFailed as failure:
            if "hook: return nonsense" in str(failure):
                return ""
            raise


@mutant("broken-teardown-is-done", caught_by="DW-163")
class TakesBrokenTeardownForDone(Lifecycle):
    """Repeats a teardown that reports an error, but not one whose hook raised it."""

    def is_torn_down(self, failure: CallFailed) -> bool:
        return "hook: raise" in str(failure) or super().is_torn_down(failure)


@mutant("dies-with-its-hook", caught_by="DW-164")
class DiesWithItsHook(DataWarp):
    """Calls the hook that lists the pools without protection."""

    def on_outage(self) -> None:
        self.crash = "a hook raised an error"


@mutant("gives-space-back-twice", caught_by="DW-165")
class GivesSpaceBackTwice(Lifecycle):
    """Slurm's Lua plugin before commit c58b327fa8: at a failed setup, and again at teardown."""

    surplus = 0

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        self.surplus += job.request.buffer.size
        super().on_failure(job, failure)

    def fits(self, pool: str, size: int, promises: list[dict[str, int]]) -> bool:
        return super().fits(pool, size - self.surplus, promises)
