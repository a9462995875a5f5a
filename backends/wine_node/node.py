"""A running node, and the lines that it speaks. They are listed at the top of node/node.c."""

import subprocess
from contextlib import suppress
from pathlib import Path

from mountproof.backends.wine.session import SHIM_FAILURE, Session
from mountproof.driver import DriverError, scaled

# An exit passes through Wine's server and the launcher, which a loaded machine delays.
EXIT_SECONDS = 45
MAX_LINE_BYTES = 65536
MAX_LOG_BYTES = 512 * 1024


class Node:
    def __init__(self, session: Session, program: Path, arguments: list[str], log: Path) -> None:
        self._log = log
        with log.open("wb") as errors:
            self._process = session.start(
                program,
                arguments,
                cwd=program.parent,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=0,
            )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._requests, self._answers = self._process.stdin, self._process.stdout

    def ask(self, request: str, *expected: str) -> tuple[str, str] | None:
        with suppress(BrokenPipeError):
            self._requests.write(f"{request}\n".encode())
        return self.hear(*expected)

    def hear(self, *expected: str) -> tuple[str, str] | None:
        """The next line's first word and its rest, or None if the node has ended."""
        line = self._answers.readline(MAX_LINE_BYTES).decode("utf-8-sig", errors="replace")
        if not line:
            if self._process.wait(scaled(EXIT_SECONDS)) == SHIM_FAILURE:
                raise DriverError(f"the node cannot run with the shim: {self.log()}")
            return None
        word, _, rest = line.strip().partition(" ")
        if word not in expected:
            raise DriverError(f"the node said {line.strip()!r}, not {' or '.join(expected)}")
        return word, rest

    def log(self) -> str:
        """Its end, if it is longer than a driver's message may be."""
        with self._log.open("rb") as file:
            file.seek(max(0, self._log.stat().st_size - MAX_LOG_BYTES))
            return file.read().decode(errors="replace").replace("\r\n", "\n")

    def ending(self) -> str:
        last_lines = self.log().splitlines()[-3:]
        return "; ".join([f"the node exited with {self._process.returncode}", *last_lines])

    def stop(self) -> None:
        self._requests.close()
        try:
            self._process.wait(scaled(EXIT_SECONDS))
        except subprocess.TimeoutExpired:
            raise DriverError("the node did not exit when its input closed") from None
        finally:
            self._answers.close()
