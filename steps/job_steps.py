"""The job vocabulary that suites share. "The job" is the one that was submitted last."""

import pytest
from pytest_bdd import step, then, when

from mountproof.jobs import Job, MarkerFiles, Witness
from mountproof.protocol import State
from mountproof.trial import Trial


@pytest.fixture
def witness(trial: Trial) -> Witness:
    return MarkerFiles(trial)


@step("a plain job runs and succeeds")
def plain_job_succeeds(trial: Trial, witness: Witness) -> None:
    """The control: a job that asks for no storage."""
    Job(trial, witness).must_succeed()


@when("a job is submitted", target_fixture="job")
def submit_plain_job(trial: Trial, witness: Witness) -> Job:
    return Job(trial, witness)


@when("a job is submitted with:", target_fixture="job")
def submit_job(trial: Trial, witness: Witness, docstring: str) -> Job:
    return Job(trial, witness, docstring)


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
