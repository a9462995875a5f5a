"""Defects that the `resilience` profile must catch."""

from __future__ import annotations

import contextlib
import threading
from typing import Any

from mountproof.backends.reference_datawarp.datawarp import DEFAULT_SECONDS, CallFailed, DataWarp
from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.mutants.registry import mutant
from mountproof.backends.reference_datawarp.request import Space


@mutant("ignores-failed-create", caught_by="DW-070")
class IgnoresFailedCreation(Lifecycle):
    """Runs a job whose reservation could not be created."""

    def create(self, job: Job, name: str, space: Space) -> None:
        with contextlib.suppress(CallFailed):
            super().create(job, name, space)


@mutant("ignores-failed-paths", caught_by="DW-071")
class IgnoresFailedPaths(Lifecycle):
    """Runs the script without its variables."""

    def read_paths(self, job: Job) -> dict[str, str]:
        with contextlib.suppress(CallFailed):
            return super().read_paths(job)
        return {}


@mutant("ignores-failed-mount", caught_by="DW-072")
class IgnoresFailedMount(Lifecycle):
    """Slurm 18.08.3: starts the script although `pre_run` failed."""

    def mount(self, job: Job) -> None:
        with contextlib.suppress(CallFailed):
            super().mount(job)
        job.phase = "run"


@mutant("stuck-in-mount", caught_by="DW-073")
class LosesCancelDuringMount(Lifecycle):
    """Loses a cancellation that arrives during `pre_run`."""

    def obey(self, job: Job, order: str) -> None:
        if job.phase != "mount":
            super().obey(job, order)


@mutant("trusts-real-size", caught_by="DW-074")
class TrustsRealSize(Lifecycle):
    """Holds a job whose `real_size` is not JSON."""

    def check_size(self, job: Job) -> None:
        with contextlib.suppress(CallFailed):
            if not self.datawarp.call(job, "real_size", "--token", job.id).startswith("{"):
                job.hold("real_size: not JSON")


@mutant("no-retry-after-failure", caught_by="DW-075")
class StaysHeldAfterFailure(Lifecycle):
    """Holds a released job again, without repeating the call that failed."""

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        super().on_failure(job, failure)
        job.phase = "stuck"

    def stuck(self, job: Job) -> None:
        job.hold("released, and not tried again")


@mutant("never-retries-mount", caught_by="DW-076")
class NeverRetriesMount(Lifecycle):
    """Slurm 22.05: requeues a job whose mount failed, and never starts it."""

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        self.try_teardown(job)
        job.phase, job.after = "queued", job


@mutant("waits-for-created", caught_by="DW-077")
class WaitsForCreated(Lifecycle):
    """Slurm 22.05: waits for ever when a creation does not say `created`."""

    def on_nothing_created(self, job: Job, output: str) -> None:
        job.phase, job.after = "queued", job

    def allocate(self, job: Job) -> None:
        super().allocate(job)
        if job.after:
            job.phase = "queued"


@mutant("frees-after-failed-unmount", caught_by="DW-078")
class FreesAfterFailedUnmount(Lifecycle):
    """Tears a buffer down when `post_run` fails."""

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        super().on_failure(job, failure)
        if failure.function == "post_run":
            job.held, job.phase = False, "teardown"


@mutant("one-teardown", caught_by="DW-079")
class TearsDownOnce(Lifecycle):
    """Slurm 15.08.4: does not repeat a teardown that failed."""

    def is_torn_down(self, failure: CallFailed) -> bool:
        return True


@mutant("endless-teardown", caught_by="DW-080")
class TearsDownForEver(Lifecycle):
    """Repeats the teardown of a buffer that is already gone."""

    def is_torn_down(self, failure: CallFailed) -> bool:
        return False


@mutant("accepts-unvalidated", caught_by="DW-081")
class AcceptsUnvalidated(Lifecycle):
    """Accepts a job whose validation timed out."""

    def validate(self, job: Job) -> None:
        try:
            super().validate(job)
        except CallFailed as failure:
            if not failure.timed_out:
                raise


@mutant("setup-on-staging-time-out", caught_by="DW-082")
class GivesSetupTheStagingTimeout(DataWarp):
    """Slurm 19.05: `setup` has the time-out of a stage-in."""

    def seconds(self, function: str) -> float:
        return super().seconds("data_in" if function == "setup" else function)


@mutant("long-pre-run-time-out", caught_by="DW-083")
class WaitsTooLongForMount(DataWarp):
    """Slurm 20.02 and later: the time-out of `pre_run` is 1,000 times too long."""

    def seconds(self, function: str) -> float:
        return super().seconds(function) * (1000 if function == "pre_run" else 1)


@mutant("no-stage-out-time-out", caught_by="DW-084")
class WaitsTooLongForStageOut(DataWarp):
    """Ignores the configured time-out of a stage-out."""

    def seconds(self, function: str) -> float:
        return DEFAULT_SECONDS if function == "data_out" else super().seconds(function)


@mutant("release-skips-call", caught_by="DW-085")
class SkipsCallAfterRelease(Lifecycle):
    """Goes on from the next phase when a job is released."""

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        super().on_failure(job, failure)
        job.phase = "mount"


@mutant("paths-blocks-all", caught_by="DW-086")
class BlocksOnPaths(Lifecycle):
    """Starts no script while it waits for `paths`."""

    turn = threading.Lock()

    def read_paths(self, job: Job) -> dict[str, str]:
        with self.turn:
            return super().read_paths(job)

    def run(self, job: Job) -> None:
        with self.turn:
            super().run(job)


@mutant("crashes-on-listing", caught_by="DW-087")
class CrashesOnListing(DataWarp):
    """Slurm 22.05: aborts on a listing of the wrong shape."""

    def on_nonsense(self) -> list[dict[str, Any]] | None:
        self.crash = "the controller aborted"
        return None


@mutant("own-reservations-only", caught_by="DW-088")
class RefusesForeignReservations(Lifecycle):
    """Holds a job whose reservation was made by none of its own jobs."""

    created: frozenset[str] = frozenset()

    def create(self, job: Job, name: str, space: Space) -> None:
        self.created |= {name}
        super().create(job, name, space)

    def allocate(self, job: Job) -> None:
        if set(job.request.uses) <= {*self.created, *job.request.creates}:
            super().allocate(job)
        else:
            job.hold("unknown reservation")


@mutant("keeps-orphans", caught_by="DW-089")
class KeepsOrphans(Lifecycle):
    """Leaves the buffers of unknown jobs allocated."""

    def sweep(self, jobs: dict[str, Job]) -> None:
        pass


@mutant("outage-is-empty", caught_by="DW-090")
class TakesOutageForEmpty(DataWarp):
    """Slurm 22.05: forgets reservations while their listing fails."""

    forgotten = False

    def on_outage(self) -> list[dict[str, Any]] | None:
        self.forgotten = True
        return []

    def read_sessions(self) -> bool:
        known = super().read_sessions()
        if self.forgotten:
            self.owners = {}
        return known


@mutant("sweeps-reservations", caught_by="DW-091")
class SweepsReservations(Lifecycle):
    """Takes every session without a job for an orphan."""

    def sweep(self, jobs: dict[str, Job]) -> None:
        for token in self.datawarp.owners.keys() - jobs.keys():
            self.datawarp.call(None, "teardown", "--token", token)


@mutant("restart-skips-stage-in", caught_by="DW-092")
class AssumesStagedIn(Lifecycle):
    """Slurm 16.05.6: takes an interrupted stage-in for a finished one."""

    def recover(self, job: Job) -> None:
        if job.phase in ("allocate", "stage_in"):
            job.phase = "mount"


@mutant("restart-skips-mount", caught_by="DW-093")
class AssumesMounted(Lifecycle):
    """Takes an interrupted mount for a finished one."""

    def recover(self, job: Job) -> None:
        if job.phase == "mount":
            job.phase = "run"


@mutant("restart-frees-running", caught_by="DW-094")
class FreesRunningJobs(Lifecycle):
    """Tears down the buffers of running jobs when it starts."""

    def sweep(self, jobs: dict[str, Job]) -> None:
        super().sweep({})


@mutant("restart-skips-stage-out", caught_by="DW-095")
class AssumesStagedOut(Lifecycle):
    """Takes an interrupted stage-out for a finished one."""

    def recover(self, job: Job) -> None:
        if job.phase == "stage_out":
            job.phase = "teardown"


@mutant("leaves-calls-running", caught_by="DW-096")
class LeavesCallsRunning(Lifecycle):
    """Slurm 15.08.4: stops without ending its calls in progress."""

    def interrupt(self, job: Job) -> None:
        if job.order:
            super().interrupt(job)

    def await_thread(self, thread: threading.Thread) -> None:
        pass


@mutant("silence-is-success", caught_by="DW-097")
class TakesSilenceForSuccess(Lifecycle):
    """Goes on after a stage-in that failed without a word."""

    def stage(self, job: Job, function: str) -> None:
        try:
            super().stage(job, function)
        except CallFailed as failure:
            if str(failure).strip() != f"{function}:":
                raise


@mutant("needs-listings", caught_by="DW-098")
class NeedsListings(DataWarp):
    """Does not start while DataWarp is down."""

    def on_outage(self) -> list[dict[str, Any]] | None:
        self.crash = "DataWarp does not answer"
        return None


@mutant("shortest-time-out", caught_by="DW-099")
class UsesShortestTimeout(DataWarp):
    """Gives every call the shortest of the time-outs."""

    def seconds(self, function: str) -> float:
        return min(self.timeouts.values(), default=DEFAULT_SECONDS)


@mutant("tears-down-first-and-for-ever", caught_by="DW-080")
class TearsDownFirstAndForEver(TearsDownForEver):
    """Repeats the teardown of a buffer that is gone, and makes a harmless one before `setup`."""

    def setup(self, job: Job) -> None:
        self.try_teardown(job)
        super().setup(job)


@mutant("short-stage-out-time-out", caught_by="DW-084")
class EndsStageOutEarly(DataWarp):
    """Ends a stage-out after a second, whatever its time-out."""

    def seconds(self, function: str) -> float:
        return 1 if function == "data_out" else super().seconds(function)


@mutant("restart-forgets-setup", caught_by="DW-092")
class ForgetsInterruptedSetup(Lifecycle):
    """Queues a job again after a restart, though its own buffer may be what fills the pool."""

    def recover(self, job: Job) -> None:
        if job.phase == "allocate":
            job.phase = "queued"
