"""Correct services that take the other choice wherever the API leaves one."""

import time

from mountproof.backends.reference_batch_service.driver import ReferenceDriver
from mountproof.driver import serve
from mountproof.fakes.batch.api.errors import ApiError, Code, not_found
from mountproof.fakes.batch.api.messages import JobState, TaskState
from mountproof.fakes.batch.api.names import PROJECT_NUMBER, Names
from mountproof.fakes.batch.jobs.execution import Execution
from mountproof.fakes.batch.jobs.job_rpcs import JobRpcs
from mountproof.fakes.batch.jobs.lifecycle import Lifecycle
from mountproof.fakes.batch.jobs.status import Status
from mountproof.fakes.batch.jobs.task_rpcs import TaskRpcs
from mountproof.fakes.batch.timers import Timers

KILLED, UNCLASSIFIED = 137, 50000
STALE_SECONDS = 0.6
ANSWERS = {}


def copy_of(message):
    return type(message).FromString(message.SerializeToString())


class NumberedNames(Names):
    def location_name(self, location):
        return f"projects/{PROJECT_NUMBER}/locations/{location}"


class CoarseClock(Timers):
    def stamp(self, timestamp):
        timestamp.FromSeconds(int(self.now().timestamp()) // 3600 * 3600)


class StrictJobs(JobRpcs):
    """Pages of one, a passing failure, and a refusal wherever one is allowed."""

    def job_order(self, order_by):
        """Jobs mostly tie in time, and then it lists them by name."""
        field, descending = super().job_order(order_by)
        times = {record.job.create_time.seconds for record in self.registry.history}
        return (
            ("name", False) if field == "create_time" and len(times) == 1 else (field, descending)
        )

    def list_jobs(self, request):
        request.page_size = min(request.page_size or 1, 1)
        return super().list_jobs(request)

    def get_job(self, request):
        self.reads = getattr(self, "reads", 0) + 1
        if self.reads == 2:
            raise ApiError(Code.UNAVAILABLE, "Try again.")
        return super().get_job(request)

    def cancel_job(self, request):
        if not self.registry.find(request.name).is_live:
            raise ApiError(Code.FAILED_PRECONDITION, "The job has ended.")
        return super().cancel_job(request)

    def repeated_request(self, request):
        if super().repeated_request(request):
            raise ApiError(Code.ALREADY_EXISTS, "This request was made before.")

    def validate(self, request):
        super().validate(request)
        sources = self.lifecycle.provisioning.disks.sources
        for instance in request.job.allocation_policy.instances:
            for snapshot in (disk.new_disk.snapshot for disk in instance.policy.disks):
                if snapshot and snapshot not in sources.by_url:
                    raise not_found(snapshot)


class LateTasks(TaskRpcs):
    """Pages of one, and a job's tasks are not found at first."""

    def list_tasks(self, request):
        request.page_size = min(request.page_size or 1, 1)
        page = super().list_tasks(request)
        asked = vars(self).setdefault("asked", set())
        if request.parent not in asked:
            asked.add(request.parent)
            raise not_found(request.parent)
        return page


class OneTaskAtATime(Lifecycle):
    """It also takes a fresh VM for each retry."""

    def parallelism(self, record):
        """No task starts after a failure."""
        if record.failure:
            self.stop_tasks(record)
            return 0
        has_barrier = any(runnable.HasField("barrier") for runnable in record.spec.runnables)
        return len(record.tasks) if has_barrier else 1

    def should_retry(self, record, task, exit_code):
        if retries := super().should_retry(record, task, exit_code):
            self.provisioning.delete_vm(task.vm)
        return retries


def stale(read, request):
    key = read.__name__, request.SerializeToString()
    if time.monotonic() >= ANSWERS.get(key, (0,))[0]:
        ANSWERS[key] = time.monotonic() + STALE_SECONDS, copy_of(read(request))
    return ANSWERS[key][1]


class StaleJobs(JobRpcs):
    """Stale reads, and more defaults."""

    def get_job(self, request):
        self.registry.find(request.name)
        return stale(super().get_job, request)

    def list_jobs(self, request):
        return stale(super().list_jobs, request)

    def apply_defaults(self, job):
        super().apply_defaults(job)
        job.labels["goog-scheduler"] = "slow"
        job.logs_policy.destination = job.logs_policy.destination or "CLOUD_LOGGING"
        group, instances = job.task_groups[0], job.allocation_policy.instances
        group.scheduling_policy = group.scheduling_policy or "AS_SOON_AS_POSSIBLE"
        if not group.task_spec.HasField("max_run_duration"):
            group.task_spec.max_run_duration.seconds = 14 * 24 * 3600
        policy = (instances[0] if instances else instances.add()).policy
        policy.machine_type = policy.machine_type or "n1-standard-4"
        policy.provisioning_model = policy.provisioning_model or "STANDARD"
        for disk in (each.new_disk for each in policy.disks if each.HasField("new_disk")):
            disk.type_ = disk.type_ or "pd-standard"


class StaleTasks(TaskRpcs):
    """Stale reads, with the newest event first."""

    def list_tasks(self, request):
        page = copy_of(stale(super().list_tasks, request))
        for task in page.tasks:
            task.status.status_events.reverse()
        return page


class MoreEvents(Status):
    """A job goes back to the queue once, and each task event comes twice."""

    def set_job_state(self, record, state, detail=""):
        super().set_job_state(record, state, detail)
        if state is JobState.SCHEDULED:
            super().set_job_state(record, JobState.QUEUED)
            self.timers.after(0.1, lambda: self.schedule_again(record))

    def schedule_again(self, record):
        if record.state is JobState.QUEUED:
            super().set_job_state(record, JobState.SCHEDULED)

    def task_event(self, record, task, state, exit_code, reason):
        self.timers.stamp(task.task.status.status_events.add(description="Checked in.").event_time)
        super().task_event(record, task, state, exit_code, reason)
        event = super().task_event(record, task, state, exit_code, reason)
        if state is TaskState.SUCCEEDED:
            event.task_execution.SetInParent()
        return event


class UnclassifiedKills(Execution):
    def reported_exit_code(self, exit_code):
        return UNCLASSIFIED if exit_code == KILLED else exit_code


SERVICES = {
    "frugal": ((NumberedNames, CoarseClock, StrictJobs, LateTasks, OneTaskAtATime), {}),
    "slow": (
        (StaleJobs, StaleTasks, MoreEvents, UnclassifiedKills),
        {"queue_seconds": 0.2, "provision_seconds": 0.3},
    ),
}


class VariedDriver(ReferenceDriver):
    def start(self, options, settings):
        self.replacements, self.world_file = SERVICES[options["service"]]
        return super().start(options, settings)


if __name__ == "__main__":
    serve(VariedDriver())
