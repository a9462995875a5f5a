"""One attempt of a task, runnable by runnable."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.config import MAX_SECONDS
from mountproof.fakes.batch.jobs.records import Attempt, JobRecord, TaskRecord
from mountproof.fakes.batch.jobs.runner import Runner, Start
from mountproof.fakes.batch.jobs.stages import Stages
from mountproof.fakes.batch.timers import Action, Timers
from mountproof.fakes.core.faults import Fault
from mountproof.fakes.core.journal import Journal

PREEMPTED = 50001
TIMED_OUT = 50005


@dataclass
class Execution:
    runner: Runner
    stages: Stages
    timers: Timers
    journal: Journal

    def time_limit(self, record: JobRecord) -> float | None:
        return _seconds(record.spec.max_run_duration)

    def should_run(self, runnable: Message, failed: bool) -> bool:
        return not failed or bool(runnable.always_run)

    def counts_as_failure(self, runnable: Message, exit_code: int) -> bool:
        return exit_code != 0 and not runnable.ignore_exit_status

    def reported_exit_code(self, exit_code: int) -> int:
        return exit_code

    def begin_attempt(
        self, record: JobRecord, task: TaskRecord, on_end: Callable[[int], None]
    ) -> None:
        attempt = task.attempt = Attempt(on_end)
        if limit := self.time_limit(record):
            timer = self.timers.after(limit, partial(self.end_attempt, task, TIMED_OUT))
            attempt.stops.append(timer.cancel)

        def go_on(fault: Fault | None) -> None:
            if task.attempt is attempt and fault:
                self.end_attempt(task, fault.code or PREEMPTED)
            else:
                self._continue(record, task, attempt)

        self.stages.reach("task", record, go_on, task=task.index)

    def end_attempt(self, task: TaskRecord, exit_code: int) -> None:
        if attempt := self.abandon_attempt(task):
            attempt.on_end(self.reported_exit_code(exit_code))

    def abandon_attempt(self, task: TaskRecord) -> Attempt | None:
        attempt, task.attempt = task.attempt, None
        for stop in attempt.stops if attempt else ():
            stop()
        return attempt

    def open_barriers(self, record: JobRecord) -> None:
        """Let tasks past each barrier that every unfinished task has reached."""
        for position, waiting in list(record.barriers.items()):
            if len(waiting) + record.finished >= len(record.tasks):
                record.opened_barriers.add(position)
                for go_on in record.barriers.pop(position).values():
                    self.timers.after(0, go_on)

    def _continue(self, record: JobRecord, task: TaskRecord, attempt: Attempt) -> None:
        if task.attempt is not attempt:
            return
        runnables = record.spec.runnables
        while (position := attempt.position) < len(runnables):
            attempt.position += 1
            runnable = runnables[position]
            failed = attempt.exit_code != 0
            if position in record.opened_barriers or not self.should_run(runnable, failed):
                continue
            if runnable.HasField("barrier"):
                waiting = record.barriers.setdefault(position, {})
                waiting[task.index] = partial(self._continue, record, task, attempt)
                self.open_barriers(record)
                return
            self._launch(record, task, attempt, position)
            if not runnable.background:
                return
        self.end_attempt(task, attempt.exit_code)

    def _launch(self, record: JobRecord, task: TaskRecord, attempt: Attempt, position: int) -> None:
        runnable = record.spec.runnables[position]
        stops: list[Action] = []

        def on_exit(exit_code: int) -> None:
            while stops:
                stops.pop()()
            self._record_exit(record, task, position, exit_code, start.is_scripted)
            if self.counts_as_failure(runnable, exit_code):
                attempt.exit_code = attempt.exit_code or exit_code
            if not runnable.background:
                self._continue(record, task, attempt)

        start = Start(record, task, attempt, position, on_exit)
        self.runner.start(start)
        stops.append(start.stop)
        if limit := _seconds(runnable.timeout):
            stops.append(self.timers.after(limit, partial(on_exit, TIMED_OUT)).cancel)
        attempt.stops += stops

    def _record_exit(
        self, record: JobRecord, task: TaskRecord, position: int, exit_code: int, scripted: bool
    ) -> None:
        self.journal.record(
            "runnable",
            f"{record.id} task {task.index}, runnable {position}: exit {exit_code}",
            job=record.id,
            task=task.index,
            runnable=position,
            exit_code=exit_code,
            scripted=scripted,
        )


def _seconds(duration: Message) -> float | None:
    return min(duration.seconds + duration.nanos / 1e9, MAX_SECONDS) or None
