"""Defects in running tasks and in answering calls."""

from collections.abc import Callable, Iterable

from mountproof.backends.reference_batch_service.registry import mutant
from mountproof.fakes.batch.api.filters import Predicate
from mountproof.fakes.batch.api.messages import JobState, Message, TaskState
from mountproof.fakes.batch.api.paging import Pager
from mountproof.fakes.batch.jobs.execution import TIMED_OUT, Execution
from mountproof.fakes.batch.jobs.job_rpcs import JobRpcs
from mountproof.fakes.batch.jobs.lifecycle import Lifecycle
from mountproof.fakes.batch.jobs.records import JobRecord, TaskRecord
from mountproof.fakes.batch.jobs.runner import Runner
from mountproof.fakes.batch.jobs.status import Status
from mountproof.fakes.batch.transport.auth import Authenticator
from mountproof.fakes.batch.transport.calls import Router

KILLED = 137


@mutant("index-from-one", caught_by="GS-002")
class CountsTasksFromOne(Runner):
    """Numbers tasks from 1 in BATCH_TASK_INDEX."""

    def task_environment(
        self, record: JobRecord, task: TaskRecord, runnable: Message
    ) -> dict[str, str]:
        variables = super().task_environment(record, task, runnable)
        return variables | {"BATCH_TASK_INDEX": str(task.index + 1)}


@mutant("last-task-decides", caught_by="GS-003")
class LastTaskDecides(Lifecycle):
    """Gives a job the outcome of its last task."""

    def final_state(self, record: JobRecord) -> JobState:
        failed = record.tasks[-1].state is TaskState.FAILED
        return JobState.FAILED if failed else JobState.SUCCEEDED


@mutant("exit-code-lost", caught_by="GS-004")
class LosesExitCode(Execution):
    """Reports every failure as exit code 1."""

    def reported_exit_code(self, exit_code: int) -> int:
        return min(exit_code, 1)


@mutant("ignored-status-counts", caught_by="GS-005")
class CountsIgnoredStatus(Execution):
    """Takes no notice of ignoreExitStatus."""

    def counts_as_failure(self, runnable: Message, exit_code: int) -> bool:
        return exit_code != 0


@mutant("background-kill-counts", caught_by="GS-005")
class CountsBackgroundKill(Execution):
    """Fails a task for the kill that ends its background runnable."""

    def begin_attempt(
        self, record: JobRecord, task: TaskRecord, on_end: Callable[[int], None]
    ) -> None:
        kill = KILLED if any(runnable.background for runnable in record.spec.runnables) else 0
        super().begin_attempt(record, task, lambda exit_code: on_end(exit_code or kill))


@mutant("task-variables-win", caught_by="GS-006")
class TaskVariablesWin(Runner):
    """Lets a task's variables override its runnable's."""

    def task_environment(
        self, record: JobRecord, task: TaskRecord, runnable: Message
    ) -> dict[str, str]:
        variables = super().task_environment(record, task, runnable)
        return variables | dict(record.spec.environment.variables)


@mutant("parallelism-ignored", caught_by="GS-007")
class StartsAllTasks(Lifecycle):
    """Starts all tasks at once."""

    def parallelism(self, record: JobRecord) -> int:
        return len(record.tasks)


@mutant("one-retry-too-many", caught_by="GS-008")
class RetriesOnceMore(Lifecycle):
    """Retries once more than a job that allows retries asks for."""

    def should_retry(self, record: JobRecord, task: TaskRecord, exit_code: int) -> bool:
        is_extra = task.retries == record.spec.max_retry_count > 0
        return bool(is_extra) or super().should_retry(record, task, exit_code)


@mutant("lifecycle-policy-ignored", caught_by="GS-009")
class RetriesAnyExitCode(Lifecycle):
    """Retries whatever the exit code is."""

    def should_retry(self, record: JobRecord, task: TaskRecord, exit_code: int) -> bool:
        return bool(task.retries < record.spec.max_retry_count)


@mutant("time-out-as-kill", caught_by="GS-010")
class ReportsTimeOutAsKill(Execution):
    """Reports a time-out by the signal that ended the script."""

    def reported_exit_code(self, exit_code: int) -> int:
        return KILLED if exit_code == TIMED_OUT else exit_code


@mutant("cancelled-as-failed", caught_by="GS-011")
class ReportsCancelledAsFailed(Status):
    """Ends a cancelled job as FAILED."""

    def set_job_state(self, record: JobRecord, state: JobState, detail: str = "") -> None:
        shown = JobState.FAILED if state is JobState.CANCELLED else state
        super().set_job_state(record, shown, detail)


@mutant("delete-only-cancels", caught_by="GS-012")
class KeepsDeletedJobs(JobRpcs):
    """Keeps a deleted job, as CANCELLED."""

    def remove_job(self, record: JobRecord) -> None:
        self.status.set_job_state(record, JobState.CANCELLED)


@mutant("duplicate-id-replaces", caught_by="GS-013")
class ReplacesJobOfSameId(JobRpcs):
    """Lets a second job take the id of the first."""

    def check_unused(self, name: str) -> None:
        return None


@mutant("request-id-ignored", caught_by="GS-014")
class ForgetsRequestIds(JobRpcs):
    """Makes a job for every request, repeated or not."""

    def repeated_request(self, request: Message) -> JobRecord | None:
        return None


@mutant("any-job-id", caught_by="GS-015")
class AcceptsAnyJobId(JobRpcs):
    """Does not check a job's id."""

    def validate_job_id(self, job_id: str) -> None:
        return None


@mutant("any-token", caught_by="GS-016")
class AcceptsAnyToken(Authenticator):
    """Serves a call whatever its token is."""

    def authenticate(self, authorization: str) -> Router:
        return next(iter(self.by_secret.values()))


@mutant("first-page-only", caught_by="GS-017")
class GivesFirstPageOnly(Pager):
    """Never says that another page follows."""

    def page(
        self, request: Message, found: Iterable[tuple[str, Message]]
    ) -> tuple[list[Message], str]:
        return super().page(request, found)[0], ""


@mutant("always-ascending", caught_by="GS-017")
class SortsAscending(JobRpcs):
    """Takes no notice of `desc`."""

    def job_order(self, order_by: str) -> tuple[str, bool]:
        return super().job_order(order_by)[0], False


@mutant("filter-ignored", caught_by="GS-018")
class ListsEveryJob(JobRpcs):
    """Lists every job, whatever the filter is."""

    def job_filter(self, text: str) -> Predicate:
        return super().job_filter("")
