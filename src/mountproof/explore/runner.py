"""Runs feature files one by one, as `certify --features` would. runner_process.py serves it."""

import contextlib
import socket
import subprocess
import sys
from itertools import count

import psutil

from mountproof.base.text import shorten
from mountproof.catalog.backend import Backend
from mountproof.report.result import Outcome, Result
from mountproof.run.plan import Setting
from mountproof.runtime.daemon import listen

EXIT_SECONDS = 15


class Runner:
    def __init__(self, backend: Backend, setting: Setting, timeout_scale: float) -> None:
        self._directory = setting.run_directory.directory / "histories"
        self._directory.mkdir(mode=0o700)
        self._numbers = count(1)
        server = [sys.executable, "-P", "-m", "mountproof.explore.runner_process"]
        arguments = [backend.argument, setting.model_dump_json(), str(timeout_scale)]
        with listen(self._directory / "socket") as listener:
            self._server = subprocess.Popen(
                [*server, *arguments],
                stdin=listener.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for us to handle.
            )

    def run(self, feature: str) -> Result:
        """Any number of threads may call this at once."""
        path = self._directory / f"{next(self._numbers)}.feature"
        log = path.with_suffix(".log")
        try:
            path.write_text(feature, "utf-8")
            log.touch()
            with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as reply:
                connection.connect(str(self._directory / "socket"))
                connection.sendall(bytes(path))
                connection.shutdown(socket.SHUT_WR)
                if answer := reply.read():
                    return Result.model_validate_json(answer)
            cause = shorten(log.read_text(errors="replace"))
        except (OSError, ValueError) as error:
            cause = str(error)
        finally:
            path.unlink(missing_ok=True)
            log.unlink(missing_ok=True)
        return Result(outcome=Outcome.ERROR, cause=f"the process that ran a history died: {cause}")

    def close(self) -> None:
        """Runs in progress die with the server. Their reapers clear up after them."""
        descendants = []
        with contextlib.suppress(psutil.Error):
            descendants = psutil.Process(self._server.pid).children(recursive=True)
        self._server.kill()
        self._server.wait()
        psutil.wait_procs(descendants, EXIT_SECONDS)
