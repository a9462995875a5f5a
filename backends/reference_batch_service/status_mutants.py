"""Defects in what the service says about a job."""

from mountproof.backends.reference_batch_service.registry import mutant
from mountproof.fakes.batch.api.messages import JobState, Message
from mountproof.fakes.batch.jobs.job_rpcs import JobRpcs
from mountproof.fakes.batch.jobs.records import JobRecord
from mountproof.fakes.batch.jobs.registry import Registry
from mountproof.fakes.batch.jobs.status import Status


@mutant("id-prefix-matches", caught_by="GS-022")
class FindsJobByPrefix(Registry):
    """Takes the beginning of a job's id for the id."""

    def find(self, name: str) -> JobRecord:
        names = (record.job.name for record in self.history)
        return super().find(next((each for each in names if each.startswith(name)), name))


@mutant("cancels-after-the-end", caught_by="GS-050")
class CancelsEndedJobs(JobRpcs):
    """Turns a job that has succeeded into a cancelled one."""

    def cancel_job(self, request: Message) -> Message:
        if (record := self.registry.find(request.name)).state is JobState.SUCCEEDED:
            self.status.set_job_state(record, JobState.CANCELLED)
        return super().cancel_job(request)


@mutant("attempts-counted", caught_by="GS-051")
class CountsFailedAttempts(Status):
    """Goes on counting an attempt as a failed task after its retry has begun."""

    def set_job_state(self, record: JobRecord, state: JobState, detail: str = "") -> None:
        if state is JobState.FAILED:
            for group in record.job.status.task_groups.values():
                group.counts["FAILED"] += sum(task.retries for task in record.tasks)
        super().set_job_state(record, state, detail)


@mutant("priority-dropped", caught_by="GS-052")
class DropsPriority(JobRpcs):
    """Does not store a job's priority."""

    def apply_defaults(self, job: Message) -> None:
        super().apply_defaults(job)
        job.ClearField("priority")


@mutant("spot-by-default", caught_by="GS-052")
class DefaultsToSpot(JobRpcs):
    """Uses Spot VMs for a job that did not ask for them."""

    def apply_defaults(self, job: Message) -> None:
        super().apply_defaults(job)
        for instance in job.allocation_policy.instances:
            instance.policy.provisioning_model = "SPOT"


@mutant("no-run-duration", caught_by="GS-054")
class ForgetsRunDuration(Status):
    """Says that every job ran for no time."""

    def set_job_state(self, record: JobRecord, state: JobState, detail: str = "") -> None:
        super().set_job_state(record, state, detail)
        record.job.status.run_duration.Clear()
