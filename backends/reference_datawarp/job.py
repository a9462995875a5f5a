"""A job's record. It outlives a controller, as a saved state would."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess

from mountproof.backends.reference_datawarp.request import Request

NODES = ("nid00001", "nid00002")
GROUP_OFFSET = 1000
"""Between a user's uid and gid, so that neither can pass for the other."""


def kill(process: subprocess.Popen[bytes] | None) -> None:
    if process and process.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


class Job:
    def __init__(self, number: str, uid: int, script: str, request: Request) -> None:
        self.id = number
        self.uid = uid
        self.gid = uid + GROUP_OFFSET
        self.nodes: tuple[str, ...] = NODES[:1]
        self.script = script
        """The path of the controller's copy."""
        self.request = request
        self.after: Job | None = None
        self.task: int | None = None
        self.siblings = [self]
        """All tasks of its array, or all components of its job."""
        self.leader: Job | None = None
        """Of a further component: the first, which alone has a script."""
        self.wants_mail = False
        self.mails = 0
        self.phase = "queued"
        """The method of `Lifecycle` that runs next, or "done"."""
        self.outcome: str | None = None
        """Succeeded, failed, cancelled or requeued. The user sees it once the job is done."""
        self.held = False
        self.native: str | None = None
        self.reason = ""
        self.order: str | None = None
        """Cancel, hurry or requeue, until the job's thread has acted on it."""
        self.hurry = False
        self.variables: dict[str, str] = {}
        self.call: subprocess.Popen[bytes] | None = None
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def followers(self) -> list[Job]:
        return [job for job in self.siblings if job.leader is self]

    def hold(self, reason: str, native: str = "BurstBufferOperation") -> None:
        self.reason, self.native, self.held = reason, native, True

    def release(self) -> None:
        self.reason, self.native, self.held = "", None, False

    def status(self) -> dict[str, str]:
        done = self.phase == "done"
        state = str(self.outcome) if done else "held" if self.held else "active"
        return {"state": state, "reason": self.reason, "native": self.native or self.phase}
