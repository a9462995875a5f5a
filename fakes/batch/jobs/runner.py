"""Starts one runnable, as a real script or as a scripted outcome, and keeps its output."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mountproof.fakes.batch.api.messages import LogsPolicy, Message
from mountproof.fakes.batch.config import Outcome
from mountproof.fakes.batch.jobs.records import JobRecord, TaskRecord
from mountproof.fakes.batch.logging.entries import Logs
from mountproof.fakes.batch.timers import Action, Timers
from mountproof.fakes.batch.vm.records import HOSTS_FILE, Machines, Script
from mountproof.fakes.core.journal import Journal

MAX_OUTPUT_CHARACTERS = 1 << 20
_SUCCESS = Outcome()


@dataclass
class Runner:
    outcomes: list[Outcome]
    machines: Machines | None
    """Without any, scripts get a scripted outcome as containers do."""
    logs: Logs
    timers: Timers
    journal: Journal

    def start(
        self, record: JobRecord, task: TaskRecord, runnable: Message, on_exit: Callable[[int], None]
    ) -> tuple[Action, bool]:
        """Return what stops the runnable, and whether its outcome is scripted."""
        variables = self.task_environment(record, task, runnable)
        if (outcome := self._scripted_outcome(runnable, variables)) is None:
            return self._run_script(record, task, runnable, variables, on_exit), False
        task.scripted = True
        self.write_output(record, task, "INFO", outcome.output)
        return self.timers.after(outcome.seconds, partial(on_exit, outcome.exit_code)).cancel, True

    def task_environment(
        self, record: JobRecord, task: TaskRecord, runnable: Message
    ) -> dict[str, str]:
        variables = dict(record.spec.environments)
        for environment in _environments(record, task, runnable):
            variables.update(environment.variables)
        if record.group.require_hosts_file:
            variables["BATCH_HOSTS_FILE"] = HOSTS_FILE
        return variables | {
            "BATCH_JOB_ID": record.id,
            "BATCH_JOB_UID": record.job.uid,
            "BATCH_TASK_INDEX": str(task.index),
            "BATCH_TASK_COUNT": str(len(record.tasks)),
            "BATCH_TASK_RETRY_ATTEMPT": str(task.retries),
        }

    def write_output(
        self, record: JobRecord, task: TaskRecord, severity: str, text: str, log: str = "task"
    ) -> None:
        text = text[: MAX_OUTPUT_CHARACTERS - len(task.output)]
        task.output += text
        if record.job.logs_policy.destination == LogsPolicy.CLOUD_LOGGING:
            self.logs.write(record.job, task.index, f"batch_{log}_logs", severity, text)
        if text:
            self.journal.record("output", text.strip()[:200], job=record.id, task=task.index)

    def _scripted_outcome(self, runnable: Message, variables: dict[str, str]) -> Outcome | None:
        """None for a script that really runs."""
        runs = runnable.HasField("script") and self.machines is not None
        container, script = runnable.container, runnable.script
        words = [container.image_uri, container.entrypoint, *container.commands]
        text = " ".join([*words, script.text, script.path, *map("=".join, variables.items())])
        for outcome in reversed(self.outcomes):
            if outcome.times != 0 and outcome.match in text and (outcome.scripts or not runs):
                outcome.times = outcome.times and outcome.times - 1
                return outcome
        return None if runs else _SUCCESS

    def _run_script(
        self,
        record: JobRecord,
        task: TaskRecord,
        runnable: Message,
        variables: dict[str, str],
        on_exit: Callable[[int], None],
    ) -> Action:
        assert self.machines is not None
        assert task.vm is not None
        for environment in _environments(record, task, runnable):
            if environment.secret_variables or environment.HasField("encrypted_variables"):
                self.journal.record_gap("secret and encrypted variables")
        vms = record.vms if record.group.require_hosts_file else []
        hosts = [f"{record.id}-{vm.id}" for vm in vms if not vm.deleted]
        on_output = partial(self.write_output, record, task)
        text, path = runnable.script.text, runnable.script.path
        return self.machines.run(Script(task.vm, text, path, variables, hosts, on_output, on_exit))


def _environments(record: JobRecord, task: TaskRecord, runnable: Message) -> list[Message]:
    """From the weakest to the strongest."""
    own = record.group.task_environments[task.index : task.index + 1]
    return [record.spec.environment, *own, runnable.environment]
