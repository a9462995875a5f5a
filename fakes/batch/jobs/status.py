"""Sets the states of jobs and tasks, with the events and counts that show them."""

from dataclasses import dataclass

from mountproof.fakes.batch.api.messages import JobState, Message, TaskState
from mountproof.fakes.batch.jobs.records import GROUP, JobRecord, TaskRecord
from mountproof.fakes.batch.timers import Timers
from mountproof.fakes.core.journal import Journal


@dataclass
class Status:
    timers: Timers
    journal: Journal

    def set_job_state(self, record: JobRecord, state: JobState, detail: str = "") -> None:
        self._announce(record, record.state.name, state.name, detail)
        self._enter(record, state, detail)

    def fail_without_cause(self, record: JobRecord, detail: str) -> None:
        """As on Google's service, the last two events name a state of its own, and no cause."""
        interim = f"{record.state.name}_PENDING_FAILED"
        self._announce(record, record.state.name, interim)
        self._announce(record, interim, "FAILED")
        self._enter(record, JobState.FAILED, detail)

    def set_task_state(
        self,
        record: JobRecord,
        task: TaskRecord,
        state: TaskState,
        exit_code: int = 0,
        reason: str = "",
    ) -> Message:
        event = self.task_event(record, task, state, exit_code, reason)
        counts, old = record.job.status.task_groups[GROUP].counts, task.state.name
        counts[state.name] += 1
        counts[old] -= 1
        if not counts[old]:
            del counts[old]
        task.task.status.state = state
        if state is not TaskState.ASSIGNED:
            self.journal.record(
                "task",
                f"{record.id} task {task.index} {state.name} {exit_code or ''}".rstrip(),
                job=record.id,
                task=task.index,
                state=state.name,
                exit_code=exit_code,
            )
        return event

    def task_event(
        self, record: JobRecord, task: TaskRecord, state: TaskState, exit_code: int, reason: str
    ) -> Message:
        """Add the event for a change of state. Only a failure carries an exit code."""
        text = f"Task state is updated from {task.state.name} to {state.name}"
        text += f" on {task.vm.name}" if task.vm else ""
        text += f" due to {reason}" if reason else ""
        text += f" with exit code {exit_code}." if exit_code else ""
        event = task.task.status.status_events.add(
            type_=state.name, description=text, task_state=state
        )
        self.timers.stamp(event.event_time)
        if exit_code:
            event.task_execution.exit_code = exit_code
        return event

    def add_job_event(self, record: JobRecord, kind: str, description: str) -> None:
        event = record.job.status.status_events.add(type_=kind, description=description)
        self.timers.stamp(event.event_time)
        record.job.update_time.CopyFrom(event.event_time)

    def _announce(self, record: JobRecord, old: str, new: str, detail: str = "") -> None:
        name = record.group.name.partition("/taskGroups/")[0]
        change = f"Job state is set from {old} to {new} for job {name}."
        self.add_job_event(record, "STATUS_CHANGED", change + detail)

    def _enter(self, record: JobRecord, state: JobState, detail: str) -> None:
        job, now = record.job, self.timers.now()
        if record.state is JobState.RUNNING and record.running_since:
            job.status.run_duration.FromTimedelta(now - record.running_since)
        record.running_since = now if state is JobState.RUNNING else None
        job.status.state = state
        summary = f"{record.id} {state.name} {detail}".rstrip()
        self.journal.record("job", summary, job=record.id, state=state.name)
