"""Defects in what a task runs, with which variables, and how often."""

from mountproof.backends.reference_batch_service.registry import mutant
from mountproof.fakes.batch.api.messages import Message, TaskGroup
from mountproof.fakes.batch.jobs.execution import Execution
from mountproof.fakes.batch.jobs.lifecycle import Lifecycle
from mountproof.fakes.batch.jobs.records import JobRecord, TaskRecord
from mountproof.fakes.batch.jobs.runner import Runner


@mutant("index-repeated", caught_by="GS-002")
class RepeatsAnIndex(Runner):
    """Gives three tasks the indexes 0, 1 and 1."""

    def task_environment(
        self, record: JobRecord, task: TaskRecord, runnable: Message
    ) -> dict[str, str]:
        variables = super().task_environment(record, task, runnable)
        return variables | {"BATCH_TASK_INDEX": str(min(task.index, 1))}


@mutant("signed-exit-code", caught_by="GS-004")
class ReadsSignedByte(Execution):
    """Reads an exit status as a signed byte."""

    def reported_exit_code(self, exit_code: int) -> int:
        return exit_code - 256 if 128 <= exit_code < 256 else exit_code


@mutant("background-failure-ignored", caught_by="GS-005")
class IgnoresBackgroundFailure(Execution):
    """Never looks at how a background runnable ended."""

    def counts_as_failure(self, runnable: Message, exit_code: int) -> bool:
        return not runnable.background and super().counts_as_failure(runnable, exit_code)


@mutant("variables-leak", caught_by="GS-006")
class LeaksVariables(Runner):
    """Gives every runnable the variables of the first."""

    def task_environment(
        self, record: JobRecord, task: TaskRecord, runnable: Message
    ) -> dict[str, str]:
        first = super().task_environment(record, task, record.spec.runnables[0])
        return first | super().task_environment(record, task, runnable)


@mutant("order-ignored", caught_by="GS-007")
class StartsLastTaskFirst(Lifecycle):
    """Starts the tasks of an IN_ORDER job from the last."""

    def parallelism(self, record: JobRecord) -> int:
        if record.group.scheduling_policy == TaskGroup.IN_ORDER and not record.active:
            record.pending.rotate()
        return super().parallelism(record)


@mutant("retries-shared", caught_by="GS-008")
class SharesRetries(Lifecycle):
    """Counts the retries of all tasks against one allowance."""

    def should_retry(self, record: JobRecord, task: TaskRecord, exit_code: int) -> bool:
        used = sum(each.retries for each in record.tasks)
        return used < record.spec.max_retry_count and super().should_retry(record, task, exit_code)


@mutant("policy-asked-once", caught_by="GS-009")
class AsksPolicyOnce(Lifecycle):
    """Applies a lifecycle policy to the first attempt only."""

    def should_retry(self, record: JobRecord, task: TaskRecord, exit_code: int) -> bool:
        is_later = 0 < task.retries < record.spec.max_retry_count
        return bool(is_later) or super().should_retry(record, task, exit_code)


@mutant("limit-in-milliseconds", caught_by="GS-010")
class ReadsLimitAsMilliseconds(Execution):
    """Gives a task a thousandth of its time."""

    def time_limit(self, record: JobRecord) -> float | None:
        limit = super().time_limit(record)
        return limit and limit / 1000


@mutant("always-run-ignored", caught_by="GS-019")
class IgnoresAlwaysRun(Execution):
    """Takes no notice of alwaysRun."""

    def should_run(self, runnable: Message, failed: bool) -> bool:
        return not failed


@mutant("barrier-ignored", caught_by="GS-020")
class SkipsBarriers(Execution):
    """Lets each task past a barrier at once."""

    def should_run(self, runnable: Message, failed: bool) -> bool:
        return not runnable.HasField("barrier") and super().should_run(runnable, failed)


@mutant("script-path-skipped", caught_by="GS-021")
class SkipsScriptFiles(Execution):
    """Runs only the scripts that come as text."""

    def should_run(self, runnable: Message, failed: bool) -> bool:
        return not runnable.script.path and super().should_run(runnable, failed)


@mutant("ignored-status-always-runs", caught_by="GS-053")
class ConfusesFlags(Execution):
    """Runs a runnable with ignoreExitStatus after a failure, too."""

    def should_run(self, runnable: Message, failed: bool) -> bool:
        return bool(runnable.ignore_exit_status) or super().should_run(runnable, failed)


@mutant("limit-halved", caught_by="GS-054")
class HalvesTimeLimit(Execution):
    """Gives a task half of its time."""

    def time_limit(self, record: JobRecord) -> float | None:
        limit = super().time_limit(record)
        return limit and limit / 2
