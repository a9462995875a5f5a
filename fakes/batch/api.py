"""The model's sixth layer: the RPCs on jobs and tasks."""

import re
import uuid
from functools import cached_property, partial

from mountproof.fakes.batch import messages, paging, validation
from mountproof.fakes.batch.errors import ApiError, Code, invalid, not_found
from mountproof.fakes.batch.filters import Predicate, compile_filter
from mountproof.fakes.batch.lifecycle import GROUP
from mountproof.fakes.batch.messages import JobState, Message
from mountproof.fakes.batch.operations import Operations
from mountproof.fakes.batch.project import PROJECT_NUMBER
from mountproof.fakes.batch.records import JobRecord

MAX_PARALLELISM = 5000


class Registry:
    def __init__(self) -> None:
        self.history: list[JobRecord] = []
        """Every job there has been."""
        self.known_as: dict[str, JobRecord] = {}
        """The newest job with each id, uid and name."""
        self.orders = {key: paging.Index[JobRecord]() for key in ("name", "create_time")}
        self.creations: dict[str, JobRecord] = {}
        self.operations: dict[tuple[str, str], Message] = {}
        """These two are by request id."""

    def add(self, record: JobRecord) -> None:
        self.history.append(record)
        self.known_as.update(dict.fromkeys((record.id, record.job.uid, record.job.name), record))
        self.orders["name"].add(record.job.name, record)
        self.orders["create_time"].add(f"{record.serial:012}", record)

    def remove(self, record: JobRecord) -> None:
        self.orders["name"].remove(record.job.name)
        self.orders["create_time"].remove(f"{record.serial:012}")

    def get(self, name: str) -> JobRecord | None:
        return self.orders["name"].items.get(name)


class Api(Operations):
    @cached_property
    def registry(self) -> Registry:
        return Registry()

    def create_job(self, request: Message) -> Message:
        (location,) = self.split_name(request.parent)
        self.validate(request)
        if earlier := self.repeated_request(request):
            return earlier.job
        job_id = request.job_id or f"job-{uuid.uuid4()}"
        self.check_unused(f"{self.location_name(location)}/jobs/{job_id}")
        record = self._new_record(request.job, location, job_id)
        self.apply_defaults(record.job)
        self.registry.add(record)
        if request.request_id:
            self.registry.creations[request.request_id] = record
        self.enqueue(record)
        return record.job

    def validate(self, request: Message) -> None:
        (location,) = self.split_name(request.parent)
        validation.require(location != "-", "parent", "A job needs a region.")
        self.validate_job_id(request.job_id)
        validation.check_request_id(request.request_id)
        validation.check_job(request.job, location)

    def validate_job_id(self, job_id: str) -> None:
        validation.check_job_id(job_id)

    def repeated_request(self, request: Message) -> JobRecord | None:
        return self.registry.creations.get(request.request_id)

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
        account.email = account.email or f"{PROJECT_NUMBER}-compute@developer.gserviceaccount.com"
        places = policy.location.allowed_locations
        zones = [place for place in places if place.startswith("zones/")]
        places[:] = [f"regions/{region}", *(zones or [f"zones/{region}-{z}" for z in "abcf"])]

    def find_job(self, name: str) -> JobRecord:
        if record := self.registry.get(name):
            return record
        location, job_id = self.split_name(name, "jobs")
        if record := self.registry.get(f"{self.location_name(location)}/jobs/{job_id}"):
            return record
        raise not_found(name)

    def get_job(self, request: Message) -> Message:
        return self.find_job(request.name).job

    def list_jobs(self, request: Message) -> Message:
        (location,) = self.split_name(request.parent)
        wanted = self.job_filter(request.filter)
        field, descending = self.job_order(request.order_by)
        records = self.registry.orders[field].after(paging.last_key(request), descending)
        found = (
            (key, record.job)
            for key, record in records
            if location in ("-", record.location) and wanted(record.job)
        )
        page, key = paging.take_page(found, request.page_size)
        token = self.next_page_token(paging.cursor(request, key))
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
        record = self.find_job(request.name)
        operation = self._new_operation(record, "cancel", request)
        if record.is_live:
            self._wind_down(record, JobState.CANCELLATION_IN_PROGRESS, "cancel")
        elif len(record.operations) == 1:
            self.end_operations(record, messages.CancelJobResponse())
        return operation

    def delete_job(self, request: Message) -> Message:
        if earlier := self._repeated_operation("delete", request):
            return earlier
        record = self.find_job(request.name)
        operation = self._new_operation(record, "delete", request)
        if record.state is not JobState.DELETION_IN_PROGRESS:
            self._wind_down(record, JobState.DELETION_IN_PROGRESS, "delete")
        return operation

    def remove_job(self, record: JobRecord) -> None:
        self.registry.remove(record)
        record.deleted = True
        self.journal.record("job", f"{record.id} deleted", job=record.id, state="DELETED")

    def get_task(self, request: Message) -> Message:
        *_, index = self.split_name(request.name, "jobs", "taskGroups", "tasks")
        tasks = self._job_of_group(request.name.rsplit("/", 2)[0]).tasks
        if not re.fullmatch(r"[0-9]{1,9}", index) or int(index) >= len(tasks):
            raise not_found(request.name)
        return tasks[int(index)].task

    def list_tasks(self, request: Message) -> Message:
        tasks = self._job_of_group(request.parent).tasks
        wanted = self.task_filter(request.filter)
        records = paging.numbered_after(paging.last_key(request), len(tasks), tasks.__getitem__)
        found = ((key, record.task) for key, record in records if wanted(record.task))
        page, key = paging.take_page(found, request.page_size)
        token = self.next_page_token(paging.cursor(request, key))
        return messages.ListTasksResponse(tasks=page, next_page_token=token)

    def task_filter(self, text: str) -> Predicate:
        """The documented form is `State=RUNNING`, which names a field of the task's status."""
        text = re.sub(r"(?i)(?<![\w.])state\b", "status.state", text)
        return compile_filter(text, messages.Task.DESCRIPTOR)

    def _new_record(self, asked: Message, location: str, job_id: str) -> JobRecord:
        job = messages.Job()
        job.CopyFrom(asked)
        job.name = f"{self.location_name(location)}/jobs/{job_id}"
        job.uid = f"{job_id[:20]}-{uuid.uuid4()}"[:37] + "0"
        numbered = f"projects/{PROJECT_NUMBER}/locations/{location}/jobs/{job_id}"
        job.task_groups[0].name = f"{numbered}/taskGroups/{GROUP}"
        job.status.Clear()
        job.status.state = JobState.QUEUED
        job.status.run_duration.SetInParent()
        self.stamp(job.create_time)
        job.update_time.CopyFrom(job.create_time)
        return JobRecord(job, job_id, location, len(self.registry.history))

    def _job_of_group(self, name: str) -> JobRecord:
        *_, group = self.split_name(name, "jobs", "taskGroups")
        if group != GROUP:
            raise not_found(name)
        return self.find_job(name.rsplit("/", 2)[0])

    def _repeated_operation(self, verb: str, request: Message) -> Message | None:
        validation.check_request_id(request.request_id)
        return self.registry.operations.get((verb, request.request_id))

    def _new_operation(self, record: JobRecord, verb: str, request: Message) -> Message:
        operation = self.begin_operation(record, verb)
        if request.request_id:
            self.registry.operations[verb, request.request_id] = operation
        return operation

    def _wind_down(self, record: JobRecord, state: JobState, stage: str) -> None:
        self.set_job_state(record, state)
        self.stop_tasks(record)
        finish = partial(self.reach_stage, stage, record, lambda _: self._wound_down(record, state))
        self.agenda.after(0, finish)

    def _wound_down(self, record: JobRecord, state: JobState) -> None:
        if record.state is not state:
            return  # A deletion overtook the cancellation.
        self.end_operations(record, messages.CancelJobResponse())
        if state is JobState.DELETION_IN_PROGRESS:
            self.remove_job(record)
        else:
            self.set_job_state(record, JobState.CANCELLED)
