"""Drives `gcloud batch jobs`. gcloud takes a job file, which this driver writes as a user would."""

import json

from mountproof.backends.client_commands import Installation, Json
from mountproof.backends.reference_batch.job_file import Inexpressible, JobFile
from mountproof.driver import Driver, DriverError, serve

STATES = {"SUCCEEDED": "succeeded", "FAILED": "failed", "CANCELLED": "cancelled"}


class GcloudDriver(Driver):
    def start(self, workspace: str, options: Json, settings: Json) -> Json:
        self._gcloud = Installation(options, workspace)
        self._place = [f"--project={settings['project']}", f"--location={settings['location']}"]
        version = self._gcloud.run("gcloud", "version", "--format=json")
        if version.returncode:
            raise DriverError(f"gcloud does not run: {version.stderr}")
        return {"ready": True, "version": json.loads(version.stdout)["Google Cloud SDK"]}

    def submit(self, **request: object) -> Json:
        try:
            job = JobFile(request).job()
        except Inexpressible as refusal:
            return {"rejected": str(refusal)}
        directory = self._gcloud.new_directory()
        (directory / "job.json").write_text(json.dumps(job))
        _, error = self._jobs("submit", directory.name, f"--config={directory / 'job.json'}")
        return {"job": directory.name} if error is None else {"rejected": error}

    def status(self, job: str) -> Json:
        output, error = self._jobs("describe", job)
        if error is not None:
            # One `describe` that fails says nothing of the job, unless it says that it is gone.
            return {"state": "cancelled" if "was not found" in error else "active", "reason": error}
        status = json.loads(output)["status"]
        state = STATES.get(status["state"], "active")
        events = " ".join(event["description"] for event in status.get("statusEvents", ()))
        reason = events if state == "failed" else None
        return {"state": state, "native": status["state"], "reason": reason}

    def cancel(self, job: str) -> None:
        self._jobs("cancel", job)

    def _jobs(self, *arguments: str) -> tuple[str, str | None]:
        """The command's output, and its error if it failed."""
        command = ["batch", "jobs", *arguments, *self._place, "--format=json", "--quiet"]
        finished = self._gcloud.run("gcloud", *command)
        return finished.stdout, finished.stderr.strip() if finished.returncode else None


if __name__ == "__main__":
    serve(GcloudDriver())
