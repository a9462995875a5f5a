"""Takes a job from the queue to its end: VMs for its tasks, retries, and the final state."""

from dataclasses import dataclass
from functools import partial

from mountproof.fakes.batch.api.messages import JobState, LifecyclePolicy, Message, Task, TaskState
from mountproof.fakes.batch.compute.errors import ProvisioningError
from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.jobs.execution import Execution
from mountproof.fakes.batch.jobs.provisioning import Provisioning
from mountproof.fakes.batch.jobs.records import GROUP, JobRecord, TaskRecord
from mountproof.fakes.batch.jobs.runner import Runner
from mountproof.fakes.batch.jobs.stages import Stages
from mountproof.fakes.batch.jobs.status import Status
from mountproof.fakes.batch.timers import Timers
from mountproof.fakes.batch.vm.records import Vm
from mountproof.fakes.core.faults import Fault
from mountproof.fakes.core.journal import Journal

MOUNT_FAILED = 32
UNCLASSIFIED = 50000
RESERVED_REASONS = {
    # The troubleshooting guide says "Spot Preemption", but Cromwell matches these words.
    50001: "Spot VM preemption",
    50002: "Batch no longer receives VM updates",
    50003: "VM is rebooted during task execution",
    50004: "tasks cannot be canceled",
    50005: "task runs over the maximum runtime",
    50006: "VM is recreated during task execution",
}
VM_LOSSES = (50001, 50002, 50003, 50004, 50006)


@dataclass
class Lifecycle:
    config: BatchConfig
    provisioning: Provisioning
    execution: Execution
    runner: Runner
    status: Status
    stages: Stages
    timers: Timers
    journal: Journal

    def enqueue(self, record: JobRecord) -> None:
        self.journal.record("job", f"{record.id} QUEUED", job=record.id, state="QUEUED")
        leave = partial(self.stages.reach, "queue", record, lambda _: self._schedule(record))
        self.timers.after(self.config.queue_seconds, leave)

    def final_state(self, record: JobRecord) -> JobState:
        failed = any(task.state is TaskState.FAILED for task in record.tasks)
        return JobState.FAILED if failed else JobState.SUCCEEDED

    def parallelism(self, record: JobRecord) -> int:
        return int(record.group.parallelism) or len(record.tasks)

    def should_retry(self, record: JobRecord, task: TaskRecord, exit_code: int) -> bool:
        if task.retries >= record.spec.max_retry_count:
            return False
        for policy in record.spec.lifecycle_policies:
            listed = exit_code in policy.action_condition.exit_codes
            return listed if policy.action == LifecyclePolicy.RETRY_TASK else not listed
        return True

    def stop_tasks(self, record: JobRecord) -> None:
        for task in record.tasks:
            if self.execution.abandon_attempt(task):
                self.status.set_task_state(record, task, TaskState.FAILED, UNCLASSIFIED)
        self._release(record)

    def lose_vms(self, record: JobRecord, vms: list[Vm], exit_code: int) -> None:
        for vm in vms:
            self.provisioning.delete_vm(vm)
        for task in [task for task in record.tasks if task.attempt and task.vm in vms]:
            self.execution.end_attempt(task, exit_code)

    def _schedule(self, record: JobRecord) -> None:
        if record.is_live:
            self.status.set_job_state(record, JobState.SCHEDULED)
            boot = partial(self.stages.reach, "provision", record, partial(self._provision, record))
            self.timers.after(self.config.provision_seconds, boot)

    def _provision(self, record: JobRecord, fault: Fault | None) -> None:
        if not record.is_live:
            return
        try:
            if fault:
                description = fault.message or f"{record.zone} has too few resources."
                raise ProvisioningError("ZONE_RESOURCE_POOL_EXHAUSTED", description)
            self._add_vm(record)
        except ProvisioningError as error:
            self._fail_to_provision(record, error)
            return
        self._create_tasks(record)
        self._dispatch(record)

    def _fail_to_provision(self, record: JobRecord, error: ProvisioningError) -> None:
        information = f"Job gets non-retryable information {error}"
        self.status.add_job_event(record, "OPERATIONAL_INFO", information)
        self.stop_tasks(record)
        self.status.fail_without_cause(record, information)

    def _add_vm(self, record: JobRecord) -> None:
        vm = self.provisioning.create_vm(record)
        slots = min(self.provisioning.tasks_per_vm(record), record.group.task_count or 1)
        record.free_slots += [vm] * slots

    def _create_tasks(self, record: JobRecord) -> None:
        for index in range(record.group.task_count or 1):
            task = Task(name=f"{record.group.name}/tasks/{index}")
            task.status.state = TaskState.PENDING
            record.tasks.append(TaskRecord(index, task))
        record.pending += record.tasks
        status = record.job.status.task_groups[GROUP]
        status.counts["PENDING"] = len(record.tasks)
        status.instances.add(
            machine_type=record.policy.machine_type or "e2-highcpu-2",
            provisioning_model=record.policy.provisioning_model or "STANDARD",
            task_pack=self.provisioning.tasks_per_vm(record),
            boot_disk={"type_": "pd-balanced", "size_gb": 30},
        ).boot_disk.MergeFrom(record.policy.boot_disk)

    def _dispatch(self, record: JobRecord) -> None:
        """Give waiting tasks a VM, and end the job once none waits or runs."""
        try:
            while record.is_live and record.pending and record.active < self.parallelism(record):
                vm = self._take_slot(record)
                self._assign(record, record.pending.popleft(), vm)
        except ProvisioningError as error:
            self._fail_to_provision(record, error)
        if record.is_live and not record.pending and not record.active:
            self._release(record)
            state = self.final_state(record)
            self.status.set_job_state(
                record, state, record.failure if state is JobState.FAILED else ""
            )

    def _take_slot(self, record: JobRecord) -> Vm:
        while True:
            if not record.free_slots:
                self._add_vm(record)
            if not (vm := record.free_slots.popleft()).deleted:
                return vm

    def _assign(self, record: JobRecord, task: TaskRecord, vm: Vm) -> None:
        task.vm = vm
        record.active += 1
        self.status.set_task_state(record, task, TaskState.ASSIGNED)
        # Later, so that every VM of this round is in the hosts file.
        self.timers.after(0, partial(self._start, record, task, vm))

    def _start(self, record: JobRecord, task: TaskRecord, vm: Vm) -> None:
        if not record.is_live:
            return
        if vm.deleted:
            self.status.set_task_state(record, task, TaskState.PENDING)
            record.pending.append(task)
            self._free_slot(record, vm)
        elif vm.mount_error:
            self.runner.write_output(record, task, "ERROR", vm.mount_error + "\n")
            self._finish(record, task, vm, MOUNT_FAILED, vm.mount_error)
        else:
            if record.state is JobState.SCHEDULED:
                self.status.set_job_state(record, JobState.RUNNING)
            self.status.set_task_state(record, task, TaskState.RUNNING)
            self.execution.begin_attempt(record, task, partial(self._finish, record, task, vm))

    def _finish(
        self, record: JobRecord, task: TaskRecord, vm: Vm, exit_code: int, reason: str = ""
    ) -> None:
        task.exit_code = exit_code
        for waiting in record.barriers.values():
            waiting.pop(task.index, None)
        state = TaskState.FAILED if exit_code else TaskState.SUCCEEDED
        reason = reason or RESERVED_REASONS.get(exit_code, "")
        event = self.status.set_task_state(record, task, state, exit_code, reason)
        if exit_code and self.should_retry(record, task, exit_code):
            task.retries += 1
            self.status.set_task_state(record, task, TaskState.PENDING)
            record.pending.appendleft(task)
        else:
            self._retire(record, task, event)
        if exit_code in VM_LOSSES and not vm.deleted:
            self.lose_vms(record, [vm], exit_code)
        self._free_slot(record, vm)

    def _retire(self, record: JobRecord, task: TaskRecord, event: Message) -> None:
        if task.exit_code and not record.failure:
            record.failure = (
                f"Job failed due to task failure. Specifically, task with index {task.index} "
                f'failed due to the following task event: "{event.description}"'
            )
        record.finished += 1
        self.execution.open_barriers(record)

    def _free_slot(self, record: JobRecord, vm: Vm) -> None:
        record.active -= 1
        record.free_slots.appendleft(vm)
        self.timers.after(0, partial(self._dispatch, record))

    def _release(self, record: JobRecord) -> None:
        for task in record.tasks:
            if task.state in (TaskState.PENDING, TaskState.ASSIGNED):
                self.status.set_task_state(record, task, TaskState.UNEXECUTED)
        for vm in record.vms:
            self.provisioning.delete_vm(vm)
        record.pending.clear()
        record.free_slots.clear()
