"""Jobs as every suite sees them: the driver's word, checked against what the script left behind."""

import shlex
import time
from typing import Any, Protocol

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import CANCEL, STATUS, SUBMIT, State, Status
from mountproof.fakes.core.files import make_folder
from mountproof.run.context import Context

ENDED = (State.SUCCEEDED, State.FAILED, State.CANCELLED)


class Recorder(Protocol):
    """How a suite proves that a script ran. It provides one as the fixture `recorder`."""

    def script(self, body: str, token: str) -> str:
        """A whole script that leaves `token` behind, and then does `body`."""

    def runs(self, token: str) -> int:
        """How often that script has started."""


def with_first_command(body: str, command: str) -> str:
    """It goes after the leading comments, which is where schedulers read directives."""
    lines = body.splitlines()
    end = next((at for at, line in enumerate(lines) if line[:1] not in "#"), len(lines))
    return "\n".join([*lines[:end], command, *lines[end:]])


class MarkerFiles:
    """For shell scripts that can see the workspace."""

    def __init__(self, context: Context) -> None:
        self.directory = make_folder(context.workspace / "markers")

    def script(self, body: str, token: str) -> str:
        marking = f"echo {token} >> {shlex.quote(str(self.directory / token))}"
        return f"#!/bin/sh\n{with_first_command(body, marking)}\n"

    def runs(self, token: str) -> int:
        marker = self.directory / token
        return marker.read_text(errors="replace").count(token) if marker.exists() else 0


class Job:
    """Submitted on creation. `request` holds the suite's own parameters of `submit`."""

    def __init__(
        self, context: Context, recorder: Recorder, body: str = "", **request: Any
    ) -> None:
        self.context = context
        self.recorder = recorder
        self.token = context.token()
        self.body = body
        self.request = request
        self.statuses: list[tuple[float, Status]] = []
        """Each change that was seen, with its monotonic time."""
        self.cancelled_at: float | None = None
        self.id: str | None = None
        self.rejected: str | None = None
        self.submitted_at = 0.0
        self._enter()
        context.jobs.append(self)

    def _enter(self) -> None:
        self.submit(self.recorder.script(self.body, self.token))

    def submit(self, script: str) -> None:
        context = self.context
        if context.started is None:
            context.start()
        self.submitted_at = time.monotonic()
        answer = context.call(SUBMIT, script=script, **self.request)
        self.id, self.rejected = answer.job, answer.rejected
        context.note("submit", f"job {self.id}" if self.id else f"rejected: {self.rejected}")

    def __str__(self) -> str:
        return f"job {self.id}" if self.id else "the job"

    @property
    def runs(self) -> int:
        return self.recorder.runs(self.token)

    def status(self) -> Status:
        status = self.context.call(STATUS, job=self.must_be_accepted())
        if not self.statuses or status != self.statuses[-1][1]:
            self.statuses.append((time.monotonic(), status))
            self.context.note("status", f"{self} is {status}")
        return status

    def cancel(self, **request: Any) -> None:
        self.cancelled_at = self.cancelled_at or time.monotonic()
        self.context.note("cancel", str(self))
        self.context.call(CANCEL, job=self.must_be_accepted(), **request)

    def describe(self) -> str:
        """The last status read, for a failure message."""
        ran = {0: "its script never ran", 1: "its script ran"}.get(runs := self.runs)
        state = "".join(
            f"{status} since {at - self.context.began:.1f} s; " for at, status in self.statuses[-1:]
        )
        return state + (ran or f"its script ran {runs} times")

    def must_be_accepted(self) -> str:
        if self.id is None:
            raise Nonconformance("the job is accepted", f"rejected: {self.rejected}")
        return self.id

    def must_be_rejected(self) -> None:
        if self.id is not None:
            raise Nonconformance("the job is rejected at submission", f"accepted as {self}")

    def must_reach(self, *states: State, wait: Wait = Wait.JOB) -> Status:
        """Any state but `active` is the backend's last word, so a wrong one fails at once."""

        def reached() -> Status:
            status = self.status()
            if status.state not in states:
                unmet = NotYet if status.state is State.ACTIVE else Nonconformance
                raise unmet(f"{self} {' or '.join(states)}", self.describe())
            return status

        return self.context.eventually(reached, wait)

    def must_have_run(self, times: int = 1) -> None:
        if self.runs != times:
            how_often = {0: "never", 1: "once"}.get(times, f"{times} times")
            raise Nonconformance(f"the script of {self} ran {how_often}", self.describe())

    def must_not_have_run(self) -> None:
        if self.runs:
            raise Nonconformance(f"the script of {self} has not run", self.describe())

    def must_succeed(self, wait: Wait = Wait.JOB) -> None:
        self.must_reach(State.SUCCEEDED, wait=wait)
        self.must_have_run()
