"""The RPCs on jobs."""

import re
import uuid
from dataclasses import dataclass, field
from functools import partial

from mountproof.fakes.batch.api import messages, paging
from mountproof.fakes.batch.api.errors import ApiError, Code, invalid
from mountproof.fakes.batch.api.filters import Predicate, compile_filter
from mountproof.fakes.batch.api.messages import JobState, Message
from mountproof.fakes.batch.api.names import PROJECT_NUMBER, Names, zones_in
from mountproof.fakes.batch.api.paging import Pager
from mountproof.fakes.batch.jobs import validation
from mountproof.fakes.batch.jobs.allocation import Allocation
from mountproof.fakes.batch.jobs.lifecycle import Lifecycle
from mountproof.fakes.batch.jobs.operations import Operations
from mountproof.fakes.batch.jobs.records import GROUP, JobRecord
from mountproof.fakes.batch.jobs.registry import Registry
from mountproof.fakes.batch.jobs.stages import Stages
from mountproof.fakes.batch.jobs.status import Status
from mountproof.fakes.batch.timers import Timers
from mountproof.fakes.core.journal import Journal

MAX_PARALLELISM = 5000
_DEFAULT_ACCOUNT = f"{PROJECT_NUMBER}-compute@developer.gserviceaccount.com"


@dataclass
class JobRpcs:
    names: Names
    registry: Registry
    allocation: Allocation
    lifecycle: Lifecycle
    status: Status
    operations: Operations
    stages: Stages
    pager: Pager
    timers: Timers
    journal: Journal
    _creations: dict[str, JobRecord] = field(default_factory=dict)
    _operations: dict[tuple[str, str], Message] = field(default_factory=dict)
    """These two are by request id."""

    def create_job(self, request: Message) -> Message:
        (location,) = self.names.split_name(request.parent)
        self.validate(request)
        if earlier := self.repeated_request(request):
            return earlier.job
        job_id = request.job_id or f"job-{uuid.uuid4()}"
        self.check_unused(f"{self.names.location_name(location)}/jobs/{job_id}")
        record = self._new_record(request.job, location, job_id)
        self.apply_defaults(record.job)
        self.registry.add(record)
        if request.request_id:
            self._creations[request.request_id] = record
        self.lifecycle.enqueue(record)
        return record.job

    def validate(self, request: Message) -> None:
        (location,) = self.names.split_name(request.parent)
        validation.require(location != "-", "parent", "A job needs a region.")
        self.validate_job_id(request.job_id)
        validation.check_request_id(request.request_id)
        job, policy = request.job, self.allocation.policy(request.job)
        validation.check_job(job, policy, location)
        self.allocation.check_types(policy)
        self.allocation.check_machine(policy, job.task_groups[0].task_spec.compute_resource)

    def validate_job_id(self, job_id: str) -> None:
        validation.check_job_id(job_id)

    def repeated_request(self, request: Message) -> JobRecord | None:
        return self._creations.get(request.request_id)

    def check_unused(self, name: str) -> None:
        if self.registry.get(name):
            raise ApiError(Code.ALREADY_EXISTS, f"Resource '{name}' already exists")

    def apply_defaults(self, job: Message) -> None:
        group, policy = job.task_groups[0], job.allocation_policy
        _, _, _, region, _, job_id = job.name.split("/")
        group.task_count = len(group.task_environments) or group.task_count or 1
        widest = 1 if group.scheduling_policy == messages.TaskGroup.IN_ORDER else MAX_PARALLELISM
        group.parallelism = min(group.parallelism or widest, group.task_count, widest)
        needs = group.task_spec.compute_resource
        needs.cpu_milli = needs.cpu_milli or 2000
        needs.memory_mib = needs.memory_mib or 2000
        policy.labels["batch-job-id"] = job_id
        account = policy.service_account
        account.email = account.email or self.allocation.service_account(job) or _DEFAULT_ACCOUNT
        places = policy.location.allowed_locations
        zones = [place for place in places if place.startswith("zones/")]
        places[:] = [f"regions/{region}", *(zones or [f"zones/{z}" for z in zones_in(region)])]

    def get_job(self, request: Message) -> Message:
        return self.registry.find(request.name).job

    def list_jobs(self, request: Message) -> Message:
        (location,) = self.names.split_name(request.parent)
        wanted = self.job_filter(request.filter)
        order, descending = self.job_order(request.order_by)
        records = self.registry.orders[order].after(paging.last_key(request), descending)
        found = (
            (key, record.job)
            for key, record in records
            if location in ("-", record.location) and wanted(record.job)
        )
        page, token = self.pager.page(request, found)
        return messages.ListJobsResponse(jobs=page, next_page_token=token)

    def job_filter(self, text: str) -> Predicate:
        return compile_filter(text, messages.Job.DESCRIPTOR)

    def job_order(self, order_by: str) -> tuple[str, bool]:
        match = re.fullmatch(r"(name|create_time)( +desc)?", order_by.strip() or "create_time desc")
        if match is None:
            raise invalid("order_by", 'Use "name" or "create_time", and optionally "desc".')
        return match[1], bool(match[2])

    def cancel_job(self, request: Message) -> Message:
        if earlier := self._repeated_operation("cancel", request):
            return earlier
        record = self.registry.find(request.name)
        operation = self._new_operation(record, "cancel", request)
        if record.is_live:
            self._wind_down(record, JobState.CANCELLATION_IN_PROGRESS, "cancel")
        elif len(record.operations) == 1:
            self.operations.end_all(record)
        return operation

    def delete_job(self, request: Message) -> Message:
        if earlier := self._repeated_operation("delete", request):
            return earlier
        record = self.registry.find(request.name)
        operation = self._new_operation(record, "delete", request)
        if record.state is not JobState.DELETION_IN_PROGRESS:
            self._wind_down(record, JobState.DELETION_IN_PROGRESS, "delete")
        return operation

    def remove_job(self, record: JobRecord) -> None:
        self.registry.remove(record)
        record.deleted = True
        self.journal.record("job", f"{record.id} deleted", job=record.id, state="DELETED")

    def _new_record(self, asked: Message, location: str, job_id: str) -> JobRecord:
        job = messages.Job()
        job.CopyFrom(asked)
        job.name = f"{self.names.location_name(location)}/jobs/{job_id}"
        job.uid = f"{job_id[:20]}-{uuid.uuid4()}"[:37] + "0"
        numbered = f"projects/{PROJECT_NUMBER}/locations/{location}/jobs/{job_id}"
        job.task_groups[0].name = f"{numbered}/taskGroups/{GROUP}"
        job.status.Clear()
        job.status.state = JobState.QUEUED
        job.status.run_duration.SetInParent()
        self.timers.stamp(job.create_time)
        job.update_time.CopyFrom(job.create_time)
        policy = self.allocation.policy(job)
        zone = self.allocation.zone(job, policy, location)
        return JobRecord(job, job_id, location, len(self.registry.history), policy, zone)

    def _repeated_operation(self, verb: str, request: Message) -> Message | None:
        validation.check_request_id(request.request_id)
        return self._operations.get((verb, request.request_id))

    def _new_operation(self, record: JobRecord, verb: str, request: Message) -> Message:
        operation = self.operations.begin(record, verb)
        if request.request_id:
            self._operations[verb, request.request_id] = operation
        return operation

    def _wind_down(self, record: JobRecord, state: JobState, stage: str) -> None:
        self.status.set_job_state(record, state)
        self.lifecycle.stop_tasks(record)
        finish = partial(
            self.stages.reach, stage, record, lambda _: self._wound_down(record, state)
        )
        self.timers.after(0, finish)

    def _wound_down(self, record: JobRecord, state: JobState) -> None:
        if record.state is not state:
            return  # A deletion overtook the cancellation.
        self.operations.end_all(record)
        if state is JobState.DELETION_IN_PROGRESS:
            self.remove_job(record)
        else:
            self.status.set_job_state(record, JobState.CANCELLED)
