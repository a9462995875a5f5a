"""Steps that check the storage of a job that succeeded."""

from collections.abc import Callable

from pytest_bdd import parsers, then

from mountproof.errors import Nonconformance, NotApplicable
from mountproof.steps.batch.history import Mount
from mountproof.steps.batch.job import BatchJob
from mountproof.steps.batch.mounts import as_the_script_saw, listed, option_words
from mountproof.steps.batch.order import Order
from mountproof.steps.batch.request_steps import Submitter


def must_have(
    job: BatchJob, name: str, quality: str = "", test: Callable[[Mount], bool] = bool
) -> None:
    """Every task of a job that succeeded had the named storage, on a mount that passes `test`."""
    job.must_succeed()
    wanted = next(wanted for wanted in job.order.wanted if wanted.name == name)
    for service_job, run in job.successes():
        mounts = as_the_script_saw(wanted, service_job, run)
        if not any(test(mount) for mount in mounts):
            raise Nonconformance(f"{service_job.id} has {wanted} {quality}", listed(mounts))


@then("every task has its storage")
def has_storage(job: BatchJob) -> None:
    """Each kind that the job asked for is mounted, and holds its source's files."""
    for wanted in job.order.wanted:
        must_have(job, wanted.name)


@then("either the job succeeds with its storage, or it is refused and a plain job succeeds")
def has_storage_or_is_refused(job: BatchJob, submit: Submitter) -> None:
    if (refusal := job.refusal()) is not None:
        submit(Order()).must_succeed()
        raise NotApplicable(f"the backend refused the storage: {refusal}")
    has_storage(job)


@then(parsers.parse('every task can write to "{name}"'))
def can_write(job: BatchJob, name: str) -> None:
    must_have(job, name, "to write to", lambda mount: not mount.read_only)


@then(parsers.parse('no task can write to "{name}"'))
def cannot_write(job: BatchJob, name: str) -> None:
    must_have(job, name, "read-only", lambda mount: mount.read_only)


@then(parsers.parse('the disk "{name}" holds at least {size_gb:d} GB'))
def has_size(job: BatchJob, name: str, size_gb: int) -> None:
    must_have(job, name, f"with {size_gb} GB or more", lambda mount: mount.size_gb >= size_gb)


@then(parsers.parse('the disk "{name}" is of the type "{disk_type}"'))
def has_type(job: BatchJob, name: str, disk_type: str) -> None:
    must_have(job, name, f"as {disk_type}", lambda mount: mount.type == disk_type)


@then(parsers.parse('"{name}" is mounted with the option "{option}"'))
def has_option(job: BatchJob, name: str, option: str) -> None:
    must_have(job, name, f"with {option}", lambda mount: option in option_words(mount))
