"""Local processes, started through a reaper so that none outlives us, even after SIGKILL."""

import contextlib
import json
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mountproof.base.errors import HarnessError
from mountproof.config.program import PYTHON, Program, Streams, with_search_paths

INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "USER", "LOGNAME", "LD_LIBRARY_PATH")
"""All that a program gets of our environment, which may hold real credentials."""
MAX_REPLY_BYTES = 65536
DYING_SECONDS = 10


class ReaperClient(ABC):
    """Our end of the socket to a reaper, which runs one program at a time."""

    def __init__(self, channel: socket.socket) -> None:
        self._socket = channel
        self._unanswered = 0

    def exit_status(self, timeout: float | None) -> int | None:
        status: int | None = self._ask("status", timeout=timeout)
        return status

    def kill(self) -> None:
        self._ask("sweep")

    def close(self) -> None:
        self._socket.close()

    @abstractmethod
    def _last_words(self) -> str:
        """What a reaper that has died wrote to its standard error."""

    def _ask(self, order: str, streams: Sequence[int] = (), **details: Any) -> Any:
        reply: dict[str, Any] = {}
        try:
            socket.send_fds(self._socket, [json.dumps({"do": order, **details}).encode()], streams)
            self._unanswered += 1
            # After Ctrl-C the answer to an abandoned order comes first.
            while self._unanswered:
                reply = json.loads(self._socket.recv(MAX_REPLY_BYTES))
                self._unanswered -= 1
        except (OSError, ValueError) as error:
            cause = self._last_words()
            raise HarnessError(
                f"the process that starts and reaps our programs has died: {cause}"
            ) from error
        if "error" in reply:
            raise HarnessError(reply["error"])
        return reply["result"]


class Reaper(ReaperClient):
    """Runs any command, and stands guard over containers and directories."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        super().__init__(ours)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("reaper_process.py"))],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                start_new_session=True,
            )

    def start(self, program: Program, streams: Streams) -> "Reaper":
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment = with_search_paths(inherited, program.environment)
        # HOME is private, but a `pip install --user` of mountproof must still be found.
        environment["PYTHONUSERBASE"] = site.getuserbase()
        name, *arguments = [sys.executable if word == PYTHON else word for word in program.command]
        found = (
            str(program.directory / name)
            if "/" in name
            else shutil.which(name, path=environment.get("PATH"))
        )
        if found is None:
            raise HarnessError(f"cannot run {name}: it is not on the PATH")
        command = [*program.wrapper, found, *arguments]
        order = {"command": command, "directory": str(program.directory)}
        try:
            self._ask("spawn", streams, environment=environment, **order)
        except HarnessError as error:
            raise HarnessError(f"cannot run {name}: {error}") from None
        return self

    def guard(self, **charges: Sequence[str | int]) -> None:
        """Name the `processes`, `containers` or `directories` that must end when we do."""
        self._ask("guard", (), **charges)

    def close(self) -> None:
        super().close()
        self._process.wait()
        self._log.close()

    def _last_words(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(DYING_SECONDS)
        if self._log.closed:
            return "it was closed"
        self._log.seek(0)
        said = self._log.read().decode(errors="replace")[-2000:].strip()
        return said or f"it ended with status {self._process.returncode}"
