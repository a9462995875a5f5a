"""Steps that check what the backend says of a job, and what became of it."""

import hashlib
import re

from pytest_bdd import then

from mountproof.errors import Nonconformance, NotApplicable, NotYet
from mountproof.limits import Wait
from mountproof.protocol import State, Status
from mountproof.steps.batch.history import PREEMPTED, WITHDRAWN
from mountproof.steps.batch.job import BatchJob, relays
from mountproof.steps.batch.service import Service
from mountproof.trial import Trial


@then("the job stays active")
def stays_active(job: BatchJob) -> None:
    def is_active(status: Status) -> None:
        if status.state is not State.ACTIVE:
            raise Nonconformance(f"{job} active", job.describe())

    job.must_be_held()
    job.watch(is_active)


@then("the job stays active, or fails with the service's cause")
def stays_active_or_fails(job: BatchJob, service: Service) -> None:
    def is_truthful(status: Status) -> None:
        is_explained = status.state is State.FAILED and relays(status.reason, service.cause)
        if status.state is not State.ACTIVE and not is_explained:
            expected = f"{job} active, or failed for a reason that contains {service.cause!r}"
            raise Nonconformance(expected, job.describe())

    job.watch(is_truthful)


@then("the job is not reported as succeeded")
def does_not_succeed(job: BatchJob) -> None:
    def has_not_succeeded(status: Status) -> None:
        if status.state is State.SUCCEEDED:
            raise Nonconformance(f"{job} is not reported as succeeded", job.describe())

    job.watch(has_not_succeeded)


@then("the job fails")
def fails(job: BatchJob) -> None:
    job.must_fail()


@then("the job is refused or fails")
def is_refused_or_fails(job: BatchJob) -> None:
    if job.id is not None:
        job.must_reach(State.FAILED)


@then("the job ends as failed or cancelled")
def ends_badly(job: BatchJob) -> None:
    job.must_end(State.FAILED, State.CANCELLED)


@then("the other job runs and succeeds")
def other_job_succeeds(other_job: BatchJob) -> None:
    other_job.must_succeed()


@then("the service has stopped the job")
def was_stopped(job: BatchJob) -> None:
    job.must_have_been_stopped()


@then("the service has stopped the job, or never gets it")
def was_stopped_or_withheld(trial: Trial, job: BatchJob) -> None:
    """Nothing orders a background submission before any other event, so this has to dwell."""

    def stopped_if_sent() -> None:
        if job.service_jobs:
            job.must_have_been_stopped()

    if job.service_jobs:
        job.must_have_been_stopped()
    else:
        trial.throughout(stopped_if_sent)


@then("the job is stopped, or stays active, or the user is told the service's cause")
def does_not_hide_a_failed_cancellation(trial: Trial, job: BatchJob, service: Service) -> None:
    def is_truthful(status: Status) -> None:
        if status.state is not State.ACTIVE and not relays(status.reason, service.cause):
            job.must_have_been_stopped()

    def was_tried() -> None:
        if not any(entry.call in ("CancelJob", "DeleteJob") for entry in trial.world.journal()):
            raise NotYet(f"the service is asked to stop {job}", job.describe())

    trial.eventually(was_tried, Wait.REACTION)
    job.watch(is_truthful)


@then("the reason gives the service's cause")
def relays_cause(job: BatchJob, service: Service) -> None:
    job.must_relay(service.cause)


@then("the reason names that status")
def relays_exit_status(job: BatchJob) -> None:
    job.must_name(job.order.exit_status)


@then("the script's text arrived unchanged")
def text_is_unchanged(job: BatchJob) -> None:
    digest = hashlib.sha256(job.order.text.encode()).hexdigest()
    for _, run in job.successes():
        if run.notes is None:
            raise NotApplicable("the script is in a container, which the fake cannot run")
        if not (noted := run.notes.get("digest", "")).startswith(digest):
            expected = f"the text in the script of {job} has the SHA-256 {digest}"
            raise Nonconformance(expected, noted or "the script noted none")


@then("unless it was refused, the job reaches the service")
def reaches_the_service(job: BatchJob) -> None:
    job.skip_if_refused()
    job.must_be_held()


@then("unless it was refused, the job fails with the service's cause")
def fails_with_cause(job: BatchJob, service: Service) -> None:
    job.skip_if_refused()
    job.must_fail()
    job.must_relay(service.cause)


@then("unless it was refused, the job fails after one attempt")
def fails_once(job: BatchJob) -> None:
    job.skip_if_refused()
    job.must_fail()
    job.must_have_run()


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
def was_created_once(trial: Trial, job: BatchJob) -> None:
    def one_is_left() -> None:
        created = job.service_jobs
        if not created or sum(copy.state not in WITHDRAWN for copy in created) > 1:
            unmet = NotYet if any(copy.is_live for copy in created) else Nonconformance
            raise unmet("one job at the service", job.at_the_service())

    job.final_status()
    trial.eventually(one_is_left, Wait.REACTION)


@then("if the backend repeated the call, the job succeeds")
def adopts_its_job(job: BatchJob) -> None:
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
