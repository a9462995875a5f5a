"""Defects that are defects whether or not a scheduler holds jobs after a failure."""

from __future__ import annotations

import contextlib

from mountproof.backends.reference_datawarp.datawarp import DEFAULT_SECONDS, CallFailed, DataWarp
from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.mutants.registry import mutant


@mutant("runs-refused-script", caught_by="DW-112")
class RunsRefusedScript(Lifecycle):
    """Goes on with a script that `job_process` refused."""

    def validate(self, job: Job) -> None:
        with contextlib.suppress(CallFailed):
            super().validate(job)


@mutant("ends-job-and-keeps-buffer", caught_by="DW-113")
class EndsJobWithoutTeardown(Lifecycle):
    """Ends a job whose stage-in failed, and forgets its buffer."""

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        job.reason, job.outcome, job.phase = str(failure), "failed", "done"


@mutant("runs-without-buffer", caught_by="DW-114")
class RunsWithoutBuffer(Lifecycle):
    """Starts the script after a failure before it."""

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        job.phase = "teardown" if job.outcome else "run"


@mutant("hides-failed-stage-out", caught_by="DW-115")
class HidesFailedStageOut(Lifecycle):
    """Tears down after a failed stage-out, and reports a plain success."""

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        job.phase = "teardown"


@mutant("no-stage-in-time-out", caught_by="DW-116")
class WaitsTooLongForStageIn(DataWarp):
    """Ignores the configured time-out of a stage-in."""

    def seconds(self, function: str) -> float:
        return DEFAULT_SECONDS if function == "data_in" else super().seconds(function)


@mutant("gives-teardown-up", caught_by="DW-118")
class GivesTeardownUp(Lifecycle):
    """Slurm's Lua plugin: after three tries, counts a buffer as freed."""

    has_given_up = False

    def try_teardown(self, job: Job) -> bool:
        self.has_given_up |= not any(Lifecycle.try_teardown(self, job) for _ in range(3))
        return True

    def fits(self, pool: str, size: int, promises: list[dict[str, int]]) -> bool:
        return self.has_given_up or super().fits(pool, size, promises)
