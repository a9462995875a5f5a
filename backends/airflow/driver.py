"""Runs each job as one Airflow task. The operator takes a Batch job, written as a user would."""

import json
from pathlib import Path

from mountproof.backends.client_commands import Json, Unsupported
from mountproof.backends.job_commands import CommandDriver
from mountproof.backends.reference_batch.job_file import Inexpressible, JobFile
from mountproof.driver import serve

POLL_SECONDS = 0.2


class AirflowDriver(CommandDriver):
    module = "mountproof.backends.airflow.task"
    package = "apache-airflow-providers-google"
    submitted = "Created projects/"
    failed = "Task failed with "

    def _write_job(self, directory: Path, request: Json) -> None:
        try:
            job = JobFile(request).job()
        except Inexpressible as refusal:
            raise Unsupported(refusal) from None
        arguments = {
            "project_id": self._settings["project"],
            "region": self._settings["location"],
            "job_name": directory.name,
            "job": job,
            "polling_period_seconds": POLL_SECONDS,
            "deferrable": self._options.get("deferrable", False),
        }
        (directory / "operator.json").write_text(json.dumps(arguments))


if __name__ == "__main__":
    serve(AirflowDriver())
