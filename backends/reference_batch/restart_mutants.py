"""Mutants that work until they are restarted."""

from google.cloud import batch_v1

from mountproof.backends.reference_batch.call_mutants import copy_of
from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.job_file import Json
from mountproof.backends.reference_batch.registry import mutant


class KnowsOfRestart(Client):
    earlier_jobs: tuple[batch_v1.Job, ...] = ()

    def resume(self) -> None:
        self.earlier_jobs = tuple(self.api.list_jobs(parent=self.parent))

    def is_earlier(self, job_id: str) -> bool:
        return any(job.name.endswith(f"/{job_id}") for job in self.earlier_jobs)


@mutant("forgets-on-restart", caught_by="GB-085")
class ForgetsItsJobs(KnowsOfRestart):
    """Cromwell before pull request 7498: cannot recover a job after a restart."""

    def status(self, job_id: str) -> Json:
        if self.is_earlier(job_id):
            return {"state": "failed", "reason": "no such job"}
        return super().status(job_id)


@mutant("resubmits-on-restart", caught_by="GB-085")
class SendsItsJobsAgain(KnowsOfRestart):
    """Sends each job again after a restart."""

    def resume(self) -> None:
        super().resume()
        for job in self.earlier_jobs:
            self.api.create_job(parent=self.parent, job=copy_of(job))


@mutant("no-cancel-after-restart", caught_by="GB-086")
class CancelsOnlyItsOwnJobs(KnowsOfRestart):
    """Follows a job from before a restart, but ignores a cancellation of it."""

    def cancel(self, job_id: str) -> None:
        if not self.is_earlier(job_id):
            super().cancel(job_id)


@mutant("gone-means-done", caught_by="GB-087")
class TakesEndedJobsForSuccesses(KnowsOfRestart):
    """Takes a job that ended while the backend was down for a success."""

    def judge(self, job: batch_v1.Job) -> Json:
        status = super().judge(job)
        has_ended = job in self.earlier_jobs and status["state"] != "active"
        return {"state": "succeeded"} if has_ended else status
