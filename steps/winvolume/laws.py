"""What must hold at the end of every scenario. features/winvolume/laws.feature has the sources."""

from itertools import pairwise

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.catalog.protocol import State
from mountproof.run.jobs import ENDED
from mountproof.steps.winvolume.history import History, JobRecord
from mountproof.steps.winvolume.offers import must_not_exceed


def reported_end_is_real(history: History) -> None:
    for job in history.jobs:
        for state in job.states:
            if untruth := _what_belies(state, job):
                raise Nonconformance(f"the end reported for {job.name} is its real one", untruth)
        for earlier, later in pairwise(job.states):
            # Removing a job that has ended may be recorded as its cancellation.
            is_removal = job.cancelled and later is State.CANCELLED
            if earlier in ENDED and later is not earlier and not is_removal:
                raise Nonconformance(f"{job.name} stays {earlier}", f"it became {later}")


def _what_belies(state: State, job: JobRecord) -> str | None:
    # cmd gives up, with any status, when it can no longer read the batch file.
    if state is State.SUCCEEDED and job.succeeded_early and not job.lost_drive:
        return "it succeeded before its script had finished"
    if state is State.SUCCEEDED and job.exit_status:
        return f"it succeeded, and its script exited with {job.exit_status}"
    is_disturbed = job.cancelled or job.lost_drive
    if state is State.FAILED and job.trace.finished and not job.exit_status and not is_disturbed:
        return "it failed, and its script exited with 0"
    if state is State.CANCELLED and not is_disturbed:
        return "it ended as cancelled, which nobody asked for"
    if state is State.CANCELLED and job.stopped and job.trace.finished:
        return "it ended as cancelled, and its script then ran to its end"
    return None


def script_runs_once(history: History) -> None:
    for job in history.jobs:
        if job.rejected and job.trace.runs:
            raise Nonconformance("a rejected job does not run", "its script ran")
        # A node may try again where the drive was to blame.
        if job.trace.runs > 1 and not job.lost_drive:
            expected = f"the script of {job.name} runs once"
            raise Nonconformance(expected, f"it ran {job.trace.runs} times")
        if job.trace.overran:
            raise Nonconformance(f"the script of {job.name} ends at its exit", "it went on")


def job_has_its_own_directory(history: History) -> None:
    for job in history.jobs:
        if job.trace.finished:
            must_have_run_in_its_slot(job)
        expected = f"{job.name} gets a new directory below {job.execute}"
        if job.trace.in_execute:
            raise Nonconformance(expected, "it ran in that directory itself")
        if job.trace.used_before and job.trace.runs == 1:
            raise Nonconformance(expected, "it found another job's file there")


def must_have_run_in_its_slot(job: JobRecord) -> None:
    expected = f"{job.name} runs in a writable directory below {job.execute}"
    if not job.trace.below_execute:
        raise Nonconformance(expected, "it ran somewhere else")
    # The clean-up of a cancelled job may overtake its script.
    if not (job.trace.wrote or job.cancelled or job.lost_drive):
        raise Nonconformance(expected, "it could not write a file there and read it back")


def job_leaves_nothing(history: History) -> None:
    for job in history.jobs:
        if job.leftover and job.states and job.states[-1] in ENDED:
            expected = f"the files of {job.name} are removed from {job.execute}"
            raise NotYet(expected, f"it is {job.states[-1]}, and {job.leftover} is still there")


def offers_fit_their_volumes(history: History) -> None:
    for offer in history.offers:
        must_not_exceed(offer)


def nothing_else_is_removed(history: History) -> None:
    for job in history.jobs:
        if job.lost_file_beside_execute and not job.lost_drive:
            expected = f"the node removes nothing outside {job.execute}"
            raise Nonconformance(expected, "a file beside that directory is gone")


LAWS = {
    "WV-100": reported_end_is_real,
    "WV-101": script_runs_once,
    "WV-102": job_has_its_own_directory,
    "WV-103": job_leaves_nothing,
    "WV-104": offers_fit_their_volumes,
    "WV-105": nothing_else_is_removed,
}
