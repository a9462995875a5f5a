"""Steps that give the node jobs, and say how those must end."""

import re

import pytest
from pytest_bdd import parsers, then, when

from mountproof.base.errors import HarnessError, NotApplicable, NotYet
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import State
from mountproof.run.context import Context
from mountproof.run.jobs import ENDED
from mountproof.steps.winvolume.jobs import LongJob, SlotJob
from mountproof.steps.winvolume.node import Node

LARGEST_STATUS = 2**31 - 1
STILL_ACTIVE = 259
LONG_LINE = "x" * 1000


@pytest.fixture
def long_jobs() -> dict[int, LongJob]:
    """By slot."""
    return {}


@then(parsers.parse("a job runs in slot {slot:d}"))
def job_runs(node: Node, slot: int) -> None:
    """It succeeds, and proves that it wrote to a directory below the slot's EXECUTE."""
    node.must_run_job(slot)


@then(parsers.parse("jobs in slot {slot:d} end as follows, one after another:"))
def jobs_end(context: Context, node: Node, slot: int, datatable: list[list[str]]) -> None:
    """Columns `exit status` and `state`. An exit status is a number, `A to B`, `a multiple of N`,
    or `none` for no `exit` at all.
    """
    for status, state in datatable[1:]:
        node.must_end_job(node.submit(slot, _exit_status(context, status)), State(state))


@then(parsers.parse("jobs that are submitted together to slots {slots} each end as they should"))
def jobs_end_together(context: Context, node: Node, slots: str) -> None:
    """Every other one fails. A slot that has a job already may reject the next."""
    numbers = [int(slot) for slot in re.findall(r"\d+", slots)]
    statuses = [_exit_status(context, "1 to 255") if at % 2 else 0 for at in range(len(numbers))]
    jobs = [node.submit(slot, status) for slot, status in zip(numbers, statuses, strict=True)]
    for at, job in enumerate(jobs):
        if job.id is not None or numbers[at] not in numbers[:at]:
            node.must_end_job(job, State.FAILED if statuses[at] else State.SUCCEEDED)


@then(parsers.parse("a job that prints {kib:d} KiB and an error succeeds in slot {slot:d}"))
def noisy_job_succeeds(node: Node, kib: int, slot: int) -> None:
    lines = [f"echo {LONG_LINE} > line.txt", *["type line.txt"] * kib, "type no-such-file.txt"]
    node.must_end_job(node.submit(slot, body="\n".join(lines)), State.SUCCEEDED)


@then(parsers.parse("{count:d} more jobs in slot {slot:d} do not each leave a directory"))
def jobs_leave_no_directories(context: Context, node: Node, count: int, slot: int) -> None:
    """A node may keep directories of its own in EXECUTE, but not one more for every job."""
    before = node.count_directories(slot)
    for _ in range(count):
        node.must_run_job(slot)

    def removed() -> None:
        node.history()
        if (added := node.count_directories(slot) - before) >= count:
            expected = f"the jobs' directories are removed from {node.execute(slot)}"
            raise NotYet(expected, f"{count} jobs have left {added}")

    context.eventually(removed, Wait.REACTION)


@when(parsers.parse("a long job is running in slot {slot:d}"))
def start_long_job(node: Node, long_jobs: dict[int, LongJob], slot: int) -> None:
    """It waits on a named pipe. If that cannot hold it, the scenario is not applicable."""
    long_jobs[slot] = node.submit_long_job(slot)
    long_jobs[slot].await_start()


@when(parsers.parse("the long job in slot {slot:d} is cancelled"), target_fixture="cancelled")
def cancel_long_job(long_jobs: dict[int, LongJob], slot: int) -> LongJob:
    long_jobs[slot].cancel()
    return long_jobs[slot]


@when(
    parsers.parse("another long job is submitted to slot {slot:d}, and cancelled at once"),
    target_fixture="cancelled",
)
def cancel_next_long_job(node: Node, slot: int) -> LongJob:
    """It may be waiting or running. If the slot rejects it, the scenario is not applicable."""
    job = node.submit_long_job(slot)
    if job.id is None:
        raise NotApplicable(f"a busy slot takes no job: {job.rejected}")
    job.cancel()
    return job


@when(parsers.parse("the long job in slot {slot:d} is let go"))
def release_long_job(long_jobs: dict[int, LongJob], slot: int) -> None:
    """Nothing is asked of how it ends."""
    long_jobs[slot].pipe.release()
    long_jobs[slot].await_last_word()


@then("the cancelled job never finishes its script, and ends as cancelled")
def long_job_is_stopped(
    context: Context, long_jobs: dict[int, LongJob], cancelled: LongJob
) -> None:
    for job in long_jobs.values():
        # The others must outlast the time that this one has to die.
        job.pipe.release_after(context.seconds(Wait.POLL))
    cancelled.must_be_stopped()


@then(parsers.parse("the long job in slot {slot:d} is still running, and succeeds when let go"))
def long_job_succeeds(node: Node, long_jobs: dict[int, LongJob], slot: int) -> None:
    job = long_jobs[slot]
    job.must_be_running()
    job.pipe.release()
    node.must_end_job(job, State.SUCCEEDED)


@when(parsers.parse("a job is submitted to slot {slot:d}"), target_fixture="job")
def submit_job(node: Node, slot: int) -> SlotJob:
    return node.submit(slot)


@then("the job does not start")
def job_does_not_start(job: SlotJob) -> None:
    """It may be rejected, fail, be held or wait."""
    job.await_last_word()
    job.must_not_have_run()


@then("the job has ended, or can be cancelled")
def job_can_be_cancelled(job: SlotJob) -> None:
    if job.id is not None and (state := job.status().state) not in ENDED:
        job.cancel()
        # One that was still on its way may fail first.
        job.must_come_to_end(State.CANCELLED, *[State.FAILED] * (state is State.ACTIVE))


def _exit_status(context: Context, text: str) -> int | None:
    if text == "none":
        return None
    if match := re.fullmatch(r"(-?\d+) to (-?\d+)", text):
        status = context.draw.integer("exit status", int(match[1]), int(match[2]))
        # Microsoft tells programs not to exit with this one.
        return status + (status == STILL_ACTIVE)
    if match := re.fullmatch(r"a multiple of (\d+)", text):
        unit = int(match[1])
        return unit * context.draw.integer(f"exit status, in {unit}s", 1, LARGEST_STATUS // unit)
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    raise HarnessError(f"{text!r} is no exit status")
