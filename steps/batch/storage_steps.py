"""Steps that check the storage of a job that succeeded."""

from collections.abc import Callable

from pytest_bdd import parsers, then

from mountproof.base.errors import HarnessError, Nonconformance, NotApplicable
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
    """After a refusal, the scenario is not applicable."""
    if (refusal := job.refusal()) is not None:
        submit(Order()).must_succeed()
        raise NotApplicable(f"the backend refused the storage: {refusal}")
    has_storage(job)


@then(parsers.parse('every task has "{name}" with:'))
def has_qualities(job: BatchJob, name: str, datatable: list[list[str]]) -> None:
    """Rows of `read_only` (yes or no), `min_size_gb`, `type` or `mount_option`, and the value."""
    for key, value in datatable:
        must_have(job, name, *_quality(key, value))


def _quality(key: str, value: str) -> tuple[str, Callable[[Mount], bool]]:
    match key, value:
        case "read_only", "yes":
            return "read-only", lambda mount: mount.read_only
        case "read_only", "no":
            return "to write to", lambda mount: not mount.read_only
        case "min_size_gb", _:
            return f"with {value} GB or more", lambda mount: mount.size_gb >= int(value)
        case "type", _:
            return f"as {value}", lambda mount: mount.type == value
        case "mount_option", _:
            return f"with {value}", lambda mount: value in option_words(mount)
    raise HarnessError(f"storage cannot be checked for {key} {value}")
