"""What this suite adds to the shared job vocabulary."""

import re

from pytest_bdd import parsers, step, then, when

from mountproof.base.errors import Nonconformance, NotApplicable, NotYet, Overdue
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import State
from mountproof.run.context import Context
from mountproof.run.jobs import ENDED, Job
from mountproof.steps.datawarp.barrier import watch
from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.datawarp.home import Home
from mountproof.steps.datawarp.scripts import Scripts

ACTIONS = {"cancelled in a hurry": "hurry", "released": "release", "requeued": "requeue"}
STATE = "(?:rejected|held|succeeded|failed|cancelled)"
WAITS = {
    " promptly": Wait.REACTION,
    " after retries": Wait.RETRY,
    " in the end": Wait.POLL,
    "": Wait.JOB,
}
WAIT = "|".join(WAITS)
USES_A_BUFFER = '#DW jobdw capacity=1GiB access_mode=striped type=scratch\n: > "$DW_JOB_STRIPED/x"'


@step(parsers.re("(?P<user>alice|bob) submits a job with:"), target_fixture="job")
def submit_as(context: Context, recorder: Scripts, user: str, docstring: str) -> Job:
    return Job(context, recorder, docstring, user=user)


@when("a job that is to wait for its stage-out is submitted with:", target_fixture="job")
def submit_dependent(context: Context, recorder: Scripts, job: Job, docstring: str) -> Job:
    return Job(context, recorder, docstring, after=job.must_be_accepted())


@step(parsers.re("another job succeeds(?P<late> in the end|) with:"))
def other_job_succeeds(context: Context, recorder: Scripts, late: str, docstring: str) -> None:
    Job(context, recorder, docstring).must_succeed(Wait.POLL if late else Wait.JOB)


@step("another job pauses with:", target_fixture="other_job")
def other_job_pauses(context: Context, recorder: Scripts, docstring: str) -> Job:
    script_pauses(recorder, job := Job(context, recorder, docstring))
    return job


@when("the other job is cancelled")
def cancel_other_job(other_job: Job) -> None:
    other_job.cancel()


@then("every job that was not cancelled succeeds in the end")
def all_succeed(context: Context) -> None:
    for job in context.jobs:
        if job.cancelled_at is None:
            job.must_succeed(Wait.POLL)


@step("a job with a buffer runs and succeeds")
def buffer_job_succeeds(context: Context, recorder: Scripts) -> None:
    """The control that goes through every phase."""
    Job(context, recorder, USES_A_BUFFER).must_succeed()


@step(parsers.parse('a job of {user:w} has created the reservation "{name}"'))
def reservation_by_job(
    context: Context, recorder: Scripts, home: Home, user: str, name: str
) -> None:
    """Of 2GiB. A second job copies each file given so far into it."""
    create = f"#BB create_persistent name={name} capacity=2GiB access=striped type=scratch"
    Job(context, recorder, create, user=user).must_succeed()
    if home.contents:
        fill = f'#DW persistentdw name={name}\ncp -R {{home}}/. "$DW_PERSISTENT_STRIPED_{name}"'
        Job(context, recorder, fill, user=user).must_succeed()


@step("the job's script pauses")
def script_pauses(recorder: Scripts, job: Job) -> None:
    def paused() -> None:
        if not recorder.has_paused(job.token):
            unmet = NotYet if job.status().state is State.ACTIVE else Nonconformance
            raise unmet(f"the script of {job} reaches `pause`", job.describe())

    job.context.eventually(paused)


@when("the paused script is let go")
def let_go(recorder: Scripts) -> None:
    recorder.let_go()


@then(parsers.re("no process of the job is left(?P<late>, in the end|)"))
def has_no_process(recorder: Scripts, job: Job, late: str) -> None:
    """In the end: with time for a grace period between a polite signal and a fatal one."""

    def ended() -> None:
        if recorder.has_processes(job.token):
            raise NotYet(f"no process of {job} is left", f"one runs; {job.describe()}")

    job.context.eventually(ended, Wait.POLL if late else Wait.RETRY)


@when(parsers.re("the job is (?P<action>cancelled in a hurry|released|requeued)"))
def act_on_job(cluster: Cluster, job: Job, action: str) -> None:
    cluster.order(job, ACTIONS[action])


@when("the job is given up")
def give_up(cluster: Cluster, job: Job) -> None:
    """In a hurry if the backend has that. Otherwise it is cancelled, unless it has ended."""
    if cluster.has("hurry"):
        cluster.order(job, "hurry")
    elif job.status().state not in ENDED:
        job.cancel()


@then("the job keeps waiting")
def keeps_waiting(recorder: Scripts, job: Job) -> None:
    """Neither started nor held, while later jobs run and for a dwell after them."""

    def waiting() -> None:
        if job.status().state is not State.ACTIVE or job.runs:
            raise Nonconformance(f"{job} waits", job.describe())

    watch(job.context, recorder, waiting)


@then(parsers.re(f"the job becomes (?P<states>{STATE}(?:(?:, | or ){STATE})*)(?P<wait>{WAIT})"))
def becomes(job: Job, states: str, wait: str) -> None:
    """One of the states, or `rejected`. `promptly` allows as long as for a clean-up, `after
    retries` time to recover from a fault, and `in the end` time for a backend that polls.
    """
    wanted = re.split(", | or ", states)
    if job.id is not None or "rejected" not in wanted:
        job.must_reach(*(State(it) for it in wanted if it != "rejected"), wait=WAITS[wait])


@then(parsers.re("the job's script has run (?P<often>once|twice)"))
def has_run(job: Job, often: str) -> None:
    job.must_have_run(1 if often == "once" else 2)


@then(parsers.re("the job's script does not start(?P<again> again|)"))
def does_not_start(recorder: Scripts, job: Job, again: str) -> None:
    """While later jobs run, and for a dwell after them."""
    watch(job.context, recorder, job.must_have_run if again else job.must_not_have_run)


@when("the backend has had its turn")
def has_had_its_turn(context: Context, recorder: Scripts) -> None:
    """Later jobs have run, and a dwell has passed."""
    watch(context, recorder, lambda: None)


@then(parsers.parse('the job is held, unless the backend keeps trying "{function:w}"'))
def is_held_at_last(cluster: Cluster, job: Job, function: str) -> None:
    try:
        job.must_reach(State.HELD, wait=Wait.RETRY)
    except Overdue:
        if len(cluster.calls(function, "abandoned")) > 1:
            raise NotApplicable(f'the backend tries "{function}" again, and holds no job') from None
        raise
    job.must_not_have_run()


@then("the user is shown DataWarp's message")
def shows_message(cluster: Cluster, job: Job) -> None:
    """In the rejection, or in the job's status."""
    expected = f'the user is shown "DataWarp incident {cluster.incident}"'

    def shown() -> None:
        if cluster.incident not in (job.status().reason or ""):
            raise NotYet(expected, job.describe())

    if job.id is not None:
        job.context.eventually(shown, Wait.REACTION)
    elif cluster.incident not in (job.rejected or ""):
        raise Nonconformance(expected, f"rejected: {job.rejected}")
