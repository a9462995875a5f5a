"""A careful client of Batch. Each decision is a method, so that a mutant can change one."""

import secrets
from typing import ClassVar

from google.api_core import exceptions
from google.api_core.retry import Retry, if_exception_type
from google.cloud import batch_v1
from google.protobuf import json_format

from mountproof.backends.reference_batch.job_file import Inexpressible, JobFile, Json
from mountproof.driver import scaled

# Each of these leaves it open whether the call took effect.
TRANSIENT = (exceptions.ServiceUnavailable, exceptions.DeadlineExceeded)
STATES = {"SUCCEEDED": "succeeded", "FAILED": "failed", "CANCELLED": "cancelled"}


class Client:
    job_file: ClassVar[type[JobFile]] = JobFile
    states: ClassVar[dict[str, str]] = STATES
    """Every other state is active."""

    def __init__(self, project: str, location: str) -> None:
        self.api = batch_v1.BatchServiceClient()
        self.parent = f"projects/{project}/locations/{location}"

    def submit(self, request: Json) -> Json:
        try:
            return {"job": self.create(self.job_file(request).job())}
        except (Inexpressible, exceptions.GoogleAPIError) as error:
            return {"rejected": self.explain(error)}

    def create(self, job: Json) -> str:
        request = self.creation_request(job)
        try:
            self.api.create_job(request, retry=self.retry_on(*TRANSIENT))
        except exceptions.AlreadyExists as error:
            self.met_earlier_attempt(error)
        return request.job_id

    def creation_request(self, job: Json) -> batch_v1.CreateJobRequest:
        """The id is chosen once, so a repeated call cannot make a second job."""
        request = batch_v1.CreateJobRequest(parent=self.parent, job_id=f"r{secrets.token_hex(8)}")
        json_format.ParseDict(job, batch_v1.CreateJobRequest.pb(request).job)
        return request

    def met_earlier_attempt(self, error: exceptions.AlreadyExists) -> None:
        """Nobody else can have chosen our id, so the job is ours."""

    def status(self, job_id: str) -> Json:
        try:
            return self.judge(self.fetch(self.name(job_id)))
        except exceptions.NotFound as error:
            return self.vanished(error)
        except exceptions.GoogleAPIError as error:
            return {"state": "failed", "reason": self.explain(error)}

    def fetch(self, name: str) -> batch_v1.Job:
        return self.api.get_job(name=name, retry=self.retry_on(*TRANSIENT))

    def judge(self, job: batch_v1.Job) -> Json:
        """From the job alone: its tasks may not exist yet, or not be found."""
        native = job.status.state.name
        state = self.states.get(native, "active")
        reason = self.cause(job) if state == "failed" else None
        return {"state": state, "native": native, "reason": reason}

    def cause(self, job: batch_v1.Job) -> str:
        """A provisioning error is an event of its own, so the newest event is not enough."""
        return " ".join(event.description for event in reversed(job.status.status_events))

    def vanished(self, error: exceptions.NotFound) -> Json:
        return {"state": "cancelled", "reason": self.explain(error)}

    def cancel(self, job_id: str) -> None:
        self.api.cancel_job(name=self.name(job_id), retry=self.retry_on(*TRANSIENT))

    def logs(self, job_id: str) -> Json:
        return {"cloud_logging": True}

    def resume(self) -> None:
        """A job's id is all that it takes to find it, so there is nothing to recover."""

    def name(self, job_id: str) -> str:
        return f"{self.parent}/jobs/{job_id}"

    def explain(self, error: Exception) -> str:
        return str(error)

    def retry_on(self, *errors: type[Exception]) -> Retry:
        return Retry(if_exception_type(*errors), initial=0.05, maximum=2, timeout=scaled(30))
