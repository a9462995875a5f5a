"""Starts one runnable, for real or as a scripted outcome, and keeps its output."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from mountproof.fakes.batch.api.messages import LogsPolicy, Message
from mountproof.fakes.batch.config import BatchConfig, Outcome
from mountproof.fakes.batch.containers.binds import Bind
from mountproof.fakes.batch.containers.container import Container, container_of
from mountproof.fakes.batch.containers.errors import CannotRun, DockerError
from mountproof.fakes.batch.jobs.log_files import log_lines, log_paths
from mountproof.fakes.batch.jobs.records import Attempt, JobRecord, TaskRecord
from mountproof.fakes.batch.jobs.secret_manager import VERSION_NAME, SecretError, SecretManager
from mountproof.fakes.batch.logging.entries import Logs
from mountproof.fakes.batch.timers import Action, Timers
from mountproof.fakes.batch.vm.records import HOSTS_FILE, Machines, Runnable, Vm
from mountproof.fakes.core.journal import Journal

MAX_OUTPUT_CHARACTERS = 1 << 20
NO_SECRET = 1
_SUCCESS = Outcome()


@dataclass
class Start:
    """One runnable of one attempt."""

    record: JobRecord
    task: TaskRecord
    attempt: Attempt
    position: int
    on_exit: Callable[[int], None]
    is_scripted: bool = False
    stops: list[Action] = field(default_factory=list)

    @property
    def runnable(self) -> Message:
        return self.record.spec.runnables[self.position]

    def stop(self) -> None:
        while self.stops:
            self.stops.pop()()


@dataclass
class Runner:
    config: BatchConfig
    outcomes: list[Outcome]
    machines: Machines | None
    """Without any, every outcome is scripted."""
    secrets: SecretManager
    logs: Logs
    timers: Timers
    journal: Journal

    def start(self, start: Start) -> None:
        try:
            secrets = self._read_secrets(start)
        except SecretError as error:
            self.write_output(start.record, start.task, "ERROR", f"{error}\n")
            self._play(start, "ERROR", "", NO_SECRET)
            return
        variables = self.task_environment(start.record, start.task, start.runnable)
        if obstacle := self._obstacle(start):
            self._script(start, self._outcome(start, variables) or _SUCCESS, obstacle)
        elif outcome := self._outcome(start, variables, could_run=True):
            self._script(start, outcome, "one of the world's outcomes matches it")
        else:
            try:
                self._run(start, variables, secrets)
            except CannotRun as cause:
                self._fall_short(start, variables, str(cause))
            except DockerError as error:
                self._play(start, "ERROR", f"docker: {error}.\n", error.EXIT_CODE)

    def task_environment(
        self, record: JobRecord, task: TaskRecord, runnable: Message
    ) -> dict[str, str]:
        variables = dict(record.spec.environments)
        for environment in _environments(record, task, runnable):
            variables.update(environment.variables)
            for name in environment.secret_variables:
                variables.pop(name, None)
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
        self,
        record: JobRecord,
        task: TaskRecord,
        severity: str,
        text: str,
        position: int | None = None,
    ) -> None:
        """A runnable's, or without its `position` the agent's own."""
        text = text[: MAX_OUTPUT_CHARACTERS - len(task.output)]
        if not text:
            return
        task.output += text
        destination = record.job.logs_policy.destination
        if destination == LogsPolicy.CLOUD_LOGGING:
            log = "batch_agent_logs" if position is None else "batch_task_logs"
            self.logs.write(record.job, task.index, log, severity, text)
        elif destination == LogsPolicy.PATH and self.machines and task.vm and position is not None:
            lines = log_lines(record, task, position, severity, text, self.timers.now())
            for path in log_paths(record, task, severity):
                self.machines.append(task.vm, path, lines)
        quoted = self.secrets.hide(text).strip()[:200]
        self.journal.record("output", quoted, job=record.id, task=task.index)

    def default_binds(self, vm: Vm) -> list[Bind]:
        """What a container gets if it has no `volumes` of its own."""
        return [
            Bind(it.path, it.path, it.disk is not None and it.disk.kind == "existing")
            for it in vm.mounts
        ]

    def _read_secrets(self, start: Start) -> dict[str, str]:
        """A world without any says nothing about which exist, so there none is missing."""
        if not self.secrets.secrets:
            return {}
        account = start.record.job.allocation_policy.service_account.email
        container = start.runnable.container
        for login in () if container.enable_image_streaming else ("username", "password"):
            if VERSION_NAME.fullmatch(name := getattr(container, login)):
                self.secrets.read(name, account)
        names: dict[str, str] = {}
        for environment in _environments(start.record, start.task, start.runnable):
            names.update(environment.secret_variables)
        return {variable: self.secrets.read(name, account) for variable, name in names.items()}

    def _check_variables(self, start: Start) -> None:
        """A container can still be scripted. A script runs without them, and leaves a gap."""
        for environment in _environments(start.record, start.task, start.runnable):
            if environment.HasField("encrypted_variables"):
                cause = "the fake cannot decrypt variables"
            elif environment.secret_variables and not self.secrets.secrets:
                cause = "it has secret variables, and the world has no `secrets`"
            else:
                continue
            if start.runnable.HasField("container"):
                raise CannotRun(cause)
            self.journal.record_gap("script", cause)

    def _obstacle(self, start: Start) -> str:
        if self.machines is None:
            return "this fake runs nothing"
        if not start.runnable.HasField("container"):
            return ""
        if self.config.containers != "run":
            return 'the world does not have containers = "run"'
        # It would miss the files of the one that did not run.
        return "an earlier container did not run" if start.attempt.has_scripted_container else ""

    def _outcome(
        self, start: Start, variables: dict[str, str], could_run: bool = False
    ) -> Outcome | None:
        container, script = start.runnable.container, start.runnable.script
        words = [container.image_uri, container.entrypoint, *container.commands]
        text = " ".join([*words, script.text, script.path, *map("=".join, variables.items())])
        for outcome in reversed(self.outcomes):
            if outcome.times != 0 and outcome.match in text and (outcome.scripts or not could_run):
                outcome.times = outcome.times and outcome.times - 1
                return outcome
        return None

    def _run(self, start: Start, variables: dict[str, str], secrets: dict[str, str]) -> None:
        record, task, script = start.record, start.task, start.runnable.script
        assert self.machines is not None
        assert task.vm is not None
        self._check_variables(start)
        # Where a stronger environment has a plain variable of the same name, that one is left.
        environment = secrets | variables
        container = self._container(start.runnable, environment, task.vm)
        vms = record.vms if record.group.require_hosts_file else []
        runnable = Runnable(
            vm=task.vm,
            text=script.text,
            path=script.path,
            container=container,
            environment=environment,
            hosts=[f"{record.id}-{vm.id}" for vm in vms if not vm.deleted],
            on_output=partial(self.write_output, record, task, position=start.position),
            on_exit=start.on_exit,
            on_shortfall=partial(self._fall_short, start, variables),
        )
        start.stops.append(self.machines.run(runnable))

    def _container(self, runnable: Message, variables: dict[str, str], vm: Vm) -> Container | None:
        if not runnable.HasField("container"):
            return None
        stand_ins = self.config.container_images
        return container_of(runnable.container, variables, self.default_binds(vm), stand_ins)

    def _fall_short(self, start: Start, variables: dict[str, str], cause: str) -> None:
        cause = f"{start.runnable.container.image_uri or 'a script'}: {self.secrets.hide(cause)}"
        self.journal.record("scripted", cause, job=start.record.id, task=start.task.index)
        self._script(start, self._outcome(start, variables) or _SUCCESS, cause)

    def _script(self, start: Start, outcome: Outcome, cause: str) -> None:
        start.is_scripted = True
        start.attempt.has_scripted_container |= start.runnable.HasField("container")
        start.task.scripted_because = start.task.scripted_because or cause
        self._play(start, "INFO", outcome.output, outcome.exit_code, outcome.seconds)

    def _play(
        self, start: Start, severity: str, output: str, exit_code: int, seconds: float = 0
    ) -> None:
        self.write_output(start.record, start.task, severity, output, start.position)
        start.stops.append(self.timers.after(seconds, partial(start.on_exit, exit_code)).cancel)


def _environments(record: JobRecord, task: TaskRecord, runnable: Message) -> list[Message]:
    """From the weakest to the strongest."""
    own = record.group.task_environments[task.index : task.index + 1]
    return [record.spec.environment, *own, runnable.environment]
