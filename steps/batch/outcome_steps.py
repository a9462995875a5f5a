"""Steps that check what the backend says of a job, and what became of it."""

import re

from pytest_bdd import parsers, then, when

from mountproof.base.errors import Nonconformance, NotApplicable, NotYet
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import State, Status
from mountproof.run.context import Context
from mountproof.steps.batch.history import PREEMPTED, WITHDRAWN
from mountproof.steps.batch.job import BatchJob, relays
from mountproof.steps.batch.service import STOP_CALLS, Service
from mountproof.steps.batch.transfers import digest

STATE = "(?:succeeded|failed|cancelled|rejected)"


@then(parsers.re("the job stays active(?P<may_fail>, or fails with the service's cause|)"))
def stays_active(job: BatchJob, service: Service, may_fail: str) -> None:
    """Until the backend has looked at it twice. The service must be keeping jobs."""
    otherwise = f", or failed for a reason that contains {service.cause!r}" if may_fail else ""

    def is_truthful(status: Status) -> None:
        is_explained = status.state is State.FAILED and relays(status.reason, service.cause)
        if status.state is not State.ACTIVE and not (may_fail and is_explained):
            raise Nonconformance(f"{job} active{otherwise}", job.describe())

    if not may_fail:
        job.must_be_held()
    job.watch(is_truthful)


@then("the job is not reported as succeeded")
def does_not_succeed(job: BatchJob) -> None:
    """Until the backend has ended it, or has looked at it twice."""

    def has_not_succeeded(status: Status) -> None:
        if status.state is State.SUCCEEDED:
            raise Nonconformance(f"{job} is not reported as succeeded", job.describe())

    job.watch(has_not_succeeded)


@then(parsers.re("the job fails(?P<once> after one attempt|)"))
def fails(job: BatchJob, once: str) -> None:
    """It must have reached the service. After one attempt, its script has run exactly once."""
    job.must_fail()
    if once:
        job.must_have_run()


@then(parsers.re(f"the job becomes (?P<states>{STATE}(?: or {STATE})*)(?P<promptly> promptly|)"))
def becomes(job: BatchJob, states: str, promptly: str) -> None:
    """One of the states, or `rejected` at submission. With `promptly`, the backend has only the
    time to notice once the service has ended the job.
    """
    wanted = states.split(" or ")
    if job.id is not None or "rejected" not in wanted:
        must = job.must_end if promptly else job.must_reach
        must(*(State(state) for state in wanted if state != "rejected"))


@then("the other job runs and succeeds")
def other_job_succeeds(other_job: BatchJob) -> None:
    other_job.must_succeed()


@then(parsers.re("the service has stopped the job(?P<may_withhold>, or never gets it|)"))
def was_stopped(context: Context, job: BatchJob, may_withhold: str) -> None:
    """At the service it is cancelled, deleted or failed."""

    def stopped_if_sent() -> None:
        if job.service_jobs:
            job.must_have_been_stopped()

    if may_withhold and not job.service_jobs:
        # Nothing orders a background submission before any other event, so this has to dwell.
        context.throughout(stopped_if_sent)
    else:
        job.must_have_been_stopped()


@then("the job is stopped, or stays active, or the user is told the service's cause")
def does_not_hide_a_failed_cancellation(context: Context, job: BatchJob, service: Service) -> None:
    def is_truthful(status: Status) -> None:
        if status.state is not State.ACTIVE and not relays(status.reason, service.cause):
            job.must_have_been_stopped()

    def was_tried() -> None:
        if not any(entry.call in STOP_CALLS for entry in context.world.journal()):
            raise NotYet(f"the service is asked to stop {job}", job.describe())

    context.eventually(was_tried, Wait.REACTION)
    job.watch(is_truthful)


@then(parsers.re("the reason gives the (?P<what>service's cause|script's exit status)"))
def reason_gives(job: BatchJob, service: Service, what: str) -> None:
    """The service's cause is the message of the fault that an earlier step set up."""
    if what == "service's cause":
        job.must_relay(service.cause)
    else:
        job.must_name(job.order.exit_status)


@then("the script's text arrived unchanged")
def text_is_unchanged(job: BatchJob) -> None:
    sent = digest(job.order.text)
    for _, run in job.successes():
        if run.notes is None:
            raise NotApplicable("the script is in a container that the fake could not run")
        if not (noted := run.notes.get("digest", "")).startswith(sent):
            expected = f"the text in the script of {job} has the SHA-256 {sent}"
            raise Nonconformance(expected, noted or "the script noted none")


@when("the backend chooses to accept the job")
def accepts(job: BatchJob) -> None:
    """If it rejects the job, or fails it without sending it, the scenario is not applicable."""
    job.skip_if_refused()


@then("the job fails naming preemption, or is run again and succeeds")
def reports_preemption(job: BatchJob) -> None:
    status = job.must_reach(State.FAILED, State.SUCCEEDED)
    job.must_have_failed_with(PREEMPTED)
    if status.state is State.SUCCEEDED:
        job.must_succeed()
    elif not re.search(rf"\b{PREEMPTED}\b|preempt(ed|ion)", status.reason or "", re.IGNORECASE):
        raise Nonconformance(f"a reason that names preemption or {PREEMPTED}", job.describe())


@then("the job succeeds, or is refused or fails with the service's cause")
def succeeds_or_relays(job: BatchJob, service: Service) -> None:
    if job.final_status().state is State.FAILED:
        job.must_relay(service.cause)
    else:
        job.must_succeed()


@then("the job comes to an end, having been created once")
def was_created_once(context: Context, job: BatchJob) -> None:
    """A copy that the backend has cancelled or deleted does not count."""

    def one_is_left() -> None:
        created = job.service_jobs
        if not created or sum(copy.state not in WITHDRAWN for copy in created) > 1:
            unmet = NotYet if any(copy.is_live for copy in created) else Nonconformance
            raise unmet("one job at the service", job.at_the_service())

    job.final_status()
    context.eventually(one_is_left, Wait.REACTION)


@then("if the backend repeated the call, the job succeeds")
def adopts_its_job(job: BatchJob) -> None:
    """The call is CreateJob. If it was made only once, the scenario is not applicable."""
    status = job.final_status()
    calls = len(job.creation_calls)
    if not calls:
        raise Nonconformance("the job is sent to the service", str(status))
    if calls == 1:
        raise NotApplicable("the backend did not repeat the call")
    job.must_succeed()


@then("the backend follows the job to success, or has stopped it")
def leaves_no_orphan(job: BatchJob, service: Service) -> None:
    if job.id is not None:
        service.let_go()
    status = job.final_status()
    if status.state is State.SUCCEEDED:
        job.must_succeed()
    elif any(copy.is_live or copy.state == "SUCCEEDED" for copy in job.service_jobs):
        raise Nonconformance(
            "the job is followed or stopped", f"{job.at_the_service()}; the backend says {status}"
        )
