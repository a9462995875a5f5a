"""One foreground daemon and its log, and how a driver reports its death."""

from __future__ import annotations

import functools
import signal
import subprocess
from pathlib import Path
from typing import Any, Callable, Dict, Mapping, Sequence

Answer = Dict[str, Any]

LAST_LINES = 2


class ClusterDown(Exception):
    """A daemon died or stopped answering: the scheduler's own doing."""


class Daemon:
    def __init__(
        self,
        command: Sequence[str],
        home: Path,
        environment: Mapping[str, str],
        name: str = "",
        prepare: Callable[[], None] | None = None,
    ) -> None:
        self.name = name or Path(command[0]).name
        self.log = home / f"{self.name}.log"
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                command,
                cwd=home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                preexec_fn=prepare,
            )

    def death(self) -> str | None:
        """How it ended and what it last said, or None while it runs."""
        status = self._process.poll()
        if status is None:
            return None
        how = f"died of {signal.Signals(-status).name}" if status < 0 else f"exited with {status}"
        lines = [line for line in self.log.read_text(errors="replace").splitlines() if line]
        return f"{self.name} {how}. Its log ends: {' | '.join(lines[-LAST_LINES:])}"

    def times_said(self, words: str) -> int:
        return self.log.read_text(errors="replace").count(words)

    def terminate(self, patience: float) -> bool:
        """Ask it to stop in good order, and say whether it did."""
        self._process.terminate()
        return self.has_ended(patience)

    def has_ended(self, patience: float) -> bool:
        try:
            self._process.wait(patience)
        except subprocess.TimeoutExpired:
            return False
        return True

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


def reporting_down(method: Callable[..., Answer]) -> Callable[..., Answer]:
    """A dead controller is the scheduler's answer, not a fault of this driver."""

    @functools.wraps(method)
    def guarded(*arguments: Any, **keywords: Any) -> Answer:
        try:
            return method(*arguments, **keywords)
        except ClusterDown as down:
            return {"down": str(down)}

    return guarded


def readiness_after(action: Callable[[], None], version: str) -> Answer:
    try:
        action()
    except ClusterDown as down:
        return {"ready": False, "version": version, "reason": str(down)}
    return {"ready": True, "version": version}
