"""Drives `redun run`, with a workflow and a redun.ini for each job."""

from pathlib import Path

from mountproof.backends.client_commands import Json
from mountproof.backends.job_commands import CommandDriver
from mountproof.backends.redun.workflow import workflow
from mountproof.driver import serve

CONFIGURATION = """\
[backend]
db_uri = sqlite:///redun.db

[executors.batch]
type = gcp_batch
project = {project}
region = {location}
gcs_scratch = {scratch}
image = google/cloud-sdk:slim
job_monitor_interval = 0.2
code_package = False
"""


class RedunDriver(CommandDriver):
    module = "mountproof.backends.redun.command"
    arguments = ("run", "pipeline.py", "main")
    package = "redun"
    submitted = "submit redun job"
    failed = "*** Execution failed"

    def logs(self, job: str) -> Json:
        return {"urls": [self._scratch(job)], "cloud_logging": True}

    def _write_job(self, directory: Path, request: Json) -> None:
        (directory / "pipeline.py").write_text(workflow(request))
        configuration = CONFIGURATION.format(
            scratch=self._scratch(directory.name), **self._settings
        )
        (directory / ".redun").mkdir()
        (directory / ".redun/redun.ini").write_text(configuration)

    def _scratch(self, job: str) -> str:
        return f"gs://{self._settings['bucket']}/{job}"


if __name__ == "__main__":
    serve(RedunDriver())
