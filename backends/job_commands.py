"""The driver of a client that runs one command for each job, until the job has ended."""

import signal
from abc import ABC, abstractmethod
from pathlib import Path

from mountproof.backends.client_commands import Installation, Json, Unsupported, Watched
from mountproof.driver import Driver


class CommandDriver(Driver, ABC):
    """The command's exit status is the job's outcome, and Ctrl-C cancels it."""

    module: str
    """Has the command's `main`."""
    arguments: tuple[str, ...] = ()
    package: str
    """Gives the client's version."""
    submitted: str
    """What the command prints once a task is at the service."""
    failed: str
    """What starts its account of a failure."""

    @abstractmethod
    def _write_job(self, directory: Path, request: Json) -> None:
        """The files that the command reads in its working directory. May raise `Unsupported`."""

    def _reason(self, command: Watched) -> str:
        """Without what comes before, where a line number could pass for an exit status."""
        first = command.next_line_with(self.failed)
        return command.last_words() if first is None else "".join(command.lines[first:])

    def start(self, workspace: str, options: Json, settings: Json) -> Json:
        self._client = Installation(options, workspace)
        self._workspace, self._options, self._settings = Path(workspace), options, settings
        self._commands: dict[str, Watched] = {}
        self._interrupted: set[str] = set()
        return {"ready": True, "version": self._client.library_version(self.module, self.package)}

    def submit(self, **request: object) -> Json:
        directory = self._client.new_directory()
        try:
            self._write_job(directory, request)
        except Unsupported as error:
            return {"rejected": str(error)}
        command = self._run(directory.name)
        if command.next_line_with(self.submitted) is None:
            return {"rejected": self._reason(command)}
        return {"job": directory.name}

    def status(self, job: str) -> Json:
        command = self._commands[job]
        if command.exit_status is None:
            return {"state": "active"}
        if command.exit_status == 0:
            return {"state": "succeeded"}
        state = "cancelled" if job in self._interrupted else "failed"
        return {"state": state, "reason": self._reason(command)}

    def cancel(self, job: str) -> None:
        if self._commands[job].exit_status is None:
            self._interrupted.add(job)
            self._commands[job].process.send_signal(signal.SIGINT)

    def kill(self) -> None:
        self._killed = [job for job, it in self._commands.items() if it.exit_status is None]
        for job in self._killed:
            self._commands[job].process.send_signal(signal.SIGKILL)
            self._commands[job].process.wait()

    def resume(self) -> None:
        for job in self._killed:
            self._run(job)

    def _run(self, job: str) -> Watched:
        command = self._client.watch_module(self._workspace / job, self.module, *self.arguments)
        self._commands[job] = command
        return command
