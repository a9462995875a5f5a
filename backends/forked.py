"""A command that is a fork of the driver, which spares it seconds of imports."""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path


class Forked:
    """Runs `main` as if it were a program. It has the members of `Popen` that drivers use."""

    def __init__(
        self,
        main: Callable[[], None],
        arguments: Sequence[str],
        directory: Path,
        environment: dict[str, str],
    ) -> None:
        import multiprocessing  # Late: it would slow every driver's start.

        readable, writable = os.pipe()

        def run() -> None:
            os.dup2(writable, 1)
            os.dup2(writable, 2)
            os.chdir(directory)
            os.environ.clear()
            os.environ.update(environment)
            sys.argv[1:] = arguments
            main()

        self._process = multiprocessing.get_context("fork").Process(target=run, daemon=True)
        self._process.start()
        os.close(writable)
        self.stdout = os.fdopen(readable, errors="replace")

    def send_signal(self, number: signal.Signals) -> None:
        if self._process.pid and self._process.is_alive():
            os.kill(self._process.pid, number)

    def wait(self) -> int:
        while self._process.exitcode is None:  # Another thread may be about to store it.
            self._process.join()
        return self._process.exitcode
