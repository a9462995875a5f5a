"""Steps that demand nothing, so that the laws alone judge whatever comes of them."""

import contextlib

from pytest_bdd import parsers, then, when

from mountproof.base.errors import NotApplicable, NotYet, Overdue
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import State
from mountproof.run.context import Context
from mountproof.steps.batch.job import BatchJob
from mountproof.steps.batch.service import STAGES, Service


@when(parsers.re(f"the job gets as far as being (?P<state>{'|'.join(STAGES)})"))
def gets_as_far_as(context: Context, service: Service, job: BatchJob, state: str) -> None:
    """The service keeps jobs there, and nowhere else. If the job ends, has passed that point or
    takes too long, the scenario goes on all the same, unless the job was never kept anywhere.
    """
    stage = STAGES[state]
    service.hold_only(stage)

    def has_arrived() -> bool:
        if service.held_jobs(stage) & {it.id for it in job.service_jobs}:
            return True
        is_live = not job.service_jobs or any(it.is_live for it in job.service_jobs)
        if is_live and job.status().state is State.ACTIVE:
            raise NotYet(f"{job} is {state}", job.describe())
        return False

    context.await_stop(has_arrived, Wait.JOB)
    if not service.held_jobs() & {it.id for it in job.service_jobs}:
        raise NotApplicable(f"{job} never reached the service")


@then("everything is let go, and the laws hold")
def come_to_rest(context: Context, service: Service) -> None:
    """The jobs first get time to end."""
    service.let_go()

    def at_rest() -> None:
        if State.ACTIVE in [job.status().state for job in context.jobs if job.id is not None]:
            raise NotYet("every job has ended", "one is active")

    with contextlib.suppress(Overdue):
        context.eventually(at_rest, Wait.RETRY)
