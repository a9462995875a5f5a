"""Steps that check what became of a job and its tasks."""

from contextlib import suppress
from functools import partial

from pytest_bdd import parsers, then

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.run.context import Context
from mountproof.steps.batch_service.caller import Caller, Callers
from mountproof.steps.batch_service.job import Job
from mountproof.steps.batch_service.resources import counts_of, describe_tasks, state_of


@then(
    parsers.re(
        "(?P<which>each job|the job before it|every job so far) becomes "
        r"(?P<state>RUNNING|SUCCEEDED|FAILED|CANCELLED)(?: with (?P<exit_code>\d+))?"
    )
)
def becomes(callers: Callers, which: str, state: str, exit_code: str | None) -> None:
    """`each job` is the one that each transport created last. Any other final state fails at once.
    With an exit code, exactly one task failed with it; the others may end in any way.
    """
    if which == "every job so far":
        jobs = [job for caller in callers for job in caller.jobs]
    else:
        jobs = [caller.jobs[-1 if which == "each job" else -2] for caller in callers]
    for job in jobs:
        job.must_reach(state)
    if exit_code:
        for job in jobs:
            job.must_have_one_failure(int(exit_code))


@then(parsers.re(r"it has (?P<count>\d+) tasks? that succeeded, and no other"))
def tasks_succeeded(context: Context, callers: Callers, count: str) -> None:
    """By ListTasks, by GetTask of each, and by the counts in the job's status."""
    for caller in callers:
        context.eventually(partial(_all_succeeded, caller.job, int(count)))


@then("none of its tasks is running")
def no_task_runs(context: Context, callers: Callers) -> None:
    """By ListTasks. Nor has one succeeded, for the scripts of such jobs never end."""

    def check(job: Job) -> None:
        tasks = []
        with suppress(NotYet):  # A job that is cancelled early may never have tasks.
            tasks = job.tasks()
        if {"RUNNING", "SUCCEEDED"}.intersection(map(state_of, tasks)):
            raise NotYet(f"no task of {job} is RUNNING or SUCCEEDED", describe_tasks(tasks))

    for caller in callers:
        context.eventually(partial(check, caller.job))


@then("one of its tasks is running, and no other starts")
def one_task_runs(context: Context, callers: Callers) -> None:
    """Watches for the dwell, because the API offers nothing to order a second start against."""

    def check() -> None:
        for caller in callers:
            tasks = caller.job.tasks()
            if (running := [*map(state_of, tasks)].count("RUNNING")) != 1:
                unmet = Nonconformance if running else NotYet
                raise unmet(f"one task of {caller.job} is RUNNING", describe_tasks(tasks))

    context.eventually(check)
    context.throughout(check)


@then("each job is gone")
def job_is_gone(context: Context, callers: Callers) -> None:
    """GetJob, CancelJob and DeleteJob answer NOT_FOUND, and the listings show none of it."""
    for caller in callers:
        context.eventually(partial(_is_gone, caller))
        for rpc in ("CancelJob", "DeleteJob"):
            with caller.refused_with("NOT_FOUND", f"{rpc} of a deleted job"):
                caller.api.call(rpc, name=caller.job.name)


@then("each job is named by its id, for the other transport too")
def job_is_named(callers: Callers) -> None:
    """The name may spell the project as its id or its number."""
    for caller, other in zip(callers, reversed(callers), strict=True):
        job, job_id = caller.job, caller.job.request["jobId"]
        ending = f"/{caller.parent.split('/', 2)[2]}/jobs/{job_id}"
        if not job.name.endswith(ending):
            raise Nonconformance(f"the name of {job} ends in {ending}", job.name)
        found = other.api.call("GetJob", name=f"{caller.parent}/jobs/{job_id}")
        if found.get("uid") != job.uid:
            expected = f"GetJob over {other.api.transport} finds {job}, with uid {job.uid}"
            raise Nonconformance(expected, f"uid {found.get('uid')}")


def _all_succeeded(job: Job, count: int) -> None:
    expected = f"{job} has {count} tasks, all SUCCEEDED"
    listed = job.ended_tasks()
    names = dict.fromkeys(task.get("name", "") for task in listed)
    for tasks in (listed, [job.api.call("GetTask", name=name) for name in names]):
        if [*map(state_of, tasks)] != ["SUCCEEDED"] * count:
            unmet = NotYet if len(listed) < count else Nonconformance
            raise unmet(expected, describe_tasks(tasks))
    if (counts := counts_of(job.read())) != {"SUCCEEDED": count}:
        raise NotYet(expected, f"its status counts {counts}")


def _is_gone(caller: Caller) -> None:
    job = caller.job
    with caller.refused_with("NOT_FOUND", "GetJob of a deleted job"):
        if state_of(job.read()) == "DELETION_IN_PROGRESS":
            raise NotYet(f"{job} is gone", job.account())
    if any(each.get("uid") == job.uid for each in caller.listing()):
        raise NotYet(f"ListJobs leaves out {job}", "it is listed")
    tasks = []
    with suppress(NotYet):
        tasks = job.tasks()
    if tasks:
        raise NotYet(f"the tasks of {job} are gone", describe_tasks(tasks))
