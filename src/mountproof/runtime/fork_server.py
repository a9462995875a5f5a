"""Python drivers that start as copies of a process which has done their imports.

`fork_server_process.py` is the other end.
"""

import socket
from dataclasses import replace
from pathlib import Path
from typing import Self

from mountproof.base.errors import HarnessError
from mountproof.config.program import PYTHON, Program, Streams
from mountproof.runtime.daemon import Daemon, listen, read_log
from mountproof.runtime.reaper import ReaperClient
from mountproof.runtime.run_directory import RunDirectory

SOCKET = "reapers"


class ForkServer(Daemon):
    def __init__(
        self, run_directory: RunDirectory, directory: Path, driver: Program, modules: list[str]
    ) -> None:
        super().__init__(
            f"the process that preloads {', '.join(modules)}", run_directory, directory
        )
        directory.mkdir(mode=0o700)
        server = "mountproof.runtime.fork_server_process"
        self._program = replace(
            driver,
            command=[PYTHON, "-m", server, str(directory), ",".join(modules), *driver.command[1:]],
            writable=(directory, *driver.writable),
        )

    def start(self) -> None:
        with listen(self._directory / SOCKET, socket.SOCK_SEQPACKET) as reapers:
            self._boot(self._program, reapers)


class ForkingReaper(ReaperClient):
    """A reaper that the server in `directory` makes for us, and that forks only its driver."""

    def __init__(self, directory: Path) -> None:
        super().__init__(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        self._directory = directory
        try:
            self._socket.connect(str(directory / SOCKET))
        except OSError:
            self.close()
            cause = read_log(directory)
            raise HarnessError(f"the process that preloads the driver has died: {cause}") from None

    def start(self, environment: dict[str, str], streams: Streams) -> Self:
        self._ask("spawn", streams, environment=environment)
        return self

    def _last_words(self) -> str:
        return read_log(self._directory)
