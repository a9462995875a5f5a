"""Jobs in the node's slots, and their obligations."""

import time
from contextlib import suppress
from pathlib import Path

from mountproof.base.errors import DriverFailed, Nonconformance, NotApplicable, NotYet
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import State, Status
from mountproof.run.context import Context
from mountproof.run.jobs import ENDED, Job
from mountproof.steps.winvolume.history import JobRecord, Trace
from mountproof.steps.winvolume.laws import must_have_run_in_its_slot
from mountproof.steps.winvolume.pipe import Pipe
from mountproof.steps.winvolume.recorder import MARKERS, SandboxRecorder


class SlotJob(Job):
    recorder: SandboxRecorder

    def __init__(
        self,
        context: Context,
        slot: int,
        execute: str,
        markers: Path,
        exit_status: int | None = 0,
        body: str = "",
    ) -> None:
        self.execute = execute
        self._exit_status = exit_status or 0
        self._succeeded_early = False
        self._stopped = False
        recorder = SandboxRecorder(context, execute, markers, exit_status)
        super().__init__(context, recorder, body, slot=slot)

    @property
    def trace(self) -> Trace:
        return self.recorder.trace(self.token)

    def status(self) -> Status:
        status = super().status()
        self._succeeded_early |= status.state is State.SUCCEEDED and not self.trace.finished
        return status

    def cancel(self, **request: object) -> None:
        """No scenario of release 0.1.0 called it, so a finished driver may have left it out."""
        try:
            super().cancel(**request)
        except DriverFailed as failure:
            self.cancelled_at = None
            raise NotApplicable(str(failure)) from None

    def describe(self) -> str:
        has_exited = self._exit_status and self.trace.finished
        return super().describe() + (f", and exited with {self._exit_status}" if has_exited else "")

    def record(self, lost_drive: bool = False, leftover: str | None = None) -> JobRecord:
        return JobRecord(
            name=str(self),
            execute=self.execute,
            exit_status=self._exit_status,
            trace=self.trace,
            states=tuple(status.state for _, status in self.statuses),
            rejected=self.id is None,
            cancelled=self.cancelled_at is not None,
            stopped=self._stopped,
            succeeded_early=self._succeeded_early,
            lost_drive=lost_drive,
            leftover=leftover,
            lost_file_beside_execute=self.recorder.lost_file_beside_execute,
        )

    def must_end(self, state: State) -> None:
        """After its script has run to its end, in its slot."""
        self.must_reach(state)
        self.context.measured(time.monotonic() - self.submitted_at)
        self.must_have_run()
        if not self.trace.finished:
            raise Nonconformance(f"the script of {self} runs to its end", self.describe())
        must_have_run_in_its_slot(self.record())

    def must_come_to_end(self, *states: State) -> None:
        """After a cancellation, which may leave the job as it was for a while."""

        def ended() -> None:
            if (state := self.status().state) not in states:
                unmet = Nonconformance if state in ENDED else NotYet
                raise unmet(f"{self} {' or '.join(states)}", self.describe())

        self.context.eventually(ended, Wait.RETRY)

    def await_last_word(self) -> None:
        """Until the job is no longer active, or the node has had time for several jobs."""

        def waits() -> None:
            if self.status().state is not State.ACTIVE:
                raise _Settled

        if self.id is not None:
            with suppress(_Settled):
                self.context.throughout(waits)


class _Settled(Exception):
    """Ends a dwell early."""


class LongJob(SlotJob):
    """It waits in the middle of its script until it is released."""

    def __init__(
        self, context: Context, slot: int, execute: str, markers: Path, pipe: Pipe
    ) -> None:
        self.pipe = pipe
        body = rf'type "{MARKERS}\{pipe.path.name}" > waited.txt'
        super().__init__(context, slot, execute, markers, body=body)

    def await_start(self) -> None:
        def waiting() -> None:
            state, has_reader = self.status().state, self.pipe.has_reader
            if self.pipe.is_released or (state is not State.ACTIVE and not has_reader):
                raise NotApplicable("a named pipe keeps no job running while this driver answers")
            if not has_reader:
                raise NotYet(f"{self} starts", self.describe())

        self.context.eventually(waiting)
        self.pipe.release_after(self.context.seconds(Wait.RETRY))

    def must_be_running(self) -> None:
        is_active, has_reader = self.status().state is State.ACTIVE, self.pipe.has_reader
        if self.pipe.is_released:
            raise NotApplicable("the node did nothing else until the running job had ended")
        if not (is_active and has_reader):
            process = "its script waits" if has_reader else "its script was killed"
            raise Nonconformance(f"{self} is still running", f"{self.statuses[-1][1]}; {process}")

    def must_be_stopped(self) -> None:
        """It was cancelled. Its script may be killed, or be stopped before its next line."""
        if self.pipe.is_released:
            raise NotApplicable("the driver did not answer `cancel` until the job had ended")

        def let_go() -> None:
            is_over = self.status().state in ENDED and not self.pipe.has_reader
            if not (is_over or self.pipe.is_released):
                raise NotYet(f"{self} is stopped", self.describe())

        def stays_stopped() -> None:
            if self.trace.finished:
                raise Nonconformance(f"the script of {self} is stopped", "it ran to its end")

        self.pipe.release_after(self.context.seconds(Wait.RETRY))
        self.context.eventually(let_go, Wait.POLL)
        if self.pipe.is_released:
            self.context.throughout(stays_stopped)
        self.pipe.release()
        self.must_come_to_end(State.CANCELLED)
        stays_stopped()
        self._stopped = True
