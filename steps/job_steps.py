"""The job vocabulary that suites share. "The job" is the one that was submitted last."""

import pytest
from pytest_bdd import step, then, when

from mountproof.catalog.protocol import State
from mountproof.run.context import Context
from mountproof.run.jobs import Job, MarkerFiles, Recorder


@pytest.fixture
def recorder(context: Context) -> Recorder:
    return MarkerFiles(context)


@step("a plain job runs and succeeds")
def plain_job_succeeds(context: Context, recorder: Recorder) -> None:
    """The control: a job that asks for no storage."""
    Job(context, recorder).must_succeed()


@when("a job is submitted", target_fixture="job")
def submit_plain_job(context: Context, recorder: Recorder) -> Job:
    return Job(context, recorder)


@when("a job is submitted with:", target_fixture="job")
def submit_job(context: Context, recorder: Recorder, docstring: str) -> Job:
    return Job(context, recorder, docstring)


@when("the job is cancelled")
def cancel_job(job: Job) -> None:
    job.cancel()


@then("the job runs and succeeds")
def job_succeeds(job: Job) -> None:
    job.must_succeed()


@then("the job runs and fails")
def job_fails(job: Job) -> None:
    job.must_reach(State.FAILED)
    job.must_have_run()


@then("the job ends as cancelled")
def job_is_cancelled(job: Job) -> None:
    job.must_reach(State.CANCELLED)


@then("the job is rejected")
def job_is_rejected(job: Job) -> None:
    job.must_be_rejected()


@then("the job's script has not run")
def job_has_not_run(job: Job) -> None:
    job.must_not_have_run()
