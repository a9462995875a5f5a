"""Drives `redun run`, with a workflow and a redun.ini for each job."""

from pathlib import Path
from typing import Any

from mountproof.backends.client_commands import Json, Watched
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


def without_frames(text: str) -> str:
    """The lines of redun's traceback and of Python's are indented, and full of numbers."""
    lines = (line.removeprefix("[redun] ") for line in text.splitlines(keepends=True))
    return "".join(line for line in lines if not line.startswith((" ", "Process Fork")))


class RedunDriver(CommandDriver):
    module = "mountproof.backends.redun.command"
    arguments = ("run", "pipeline.py", "main")
    package = "redun"
    submitted = "submit redun job"
    failed = "*** Execution failed"

    def submit(self, **request: Any) -> Json:
        """Each task is a job at the service, and redun creates them one by one."""
        answer = super().submit(**request)
        if "job" in answer:
            command, line = self._commands[answer["job"]], -1
            for _ in range(request["tasks"]):
                line = command.next_line_with(self.submitted, line + 1) or line
        return answer

    def logs(self, job: str) -> Json:
        return {"urls": [self._scratch(job)], "cloud_logging": True}

    def _write_job(self, directory: Path, request: Json) -> None:
        (directory / "pipeline.py").write_text(workflow(request))
        configuration = CONFIGURATION.format(
            scratch=self._scratch(directory.name), **self._settings
        )
        (directory / ".redun").mkdir()
        (directory / ".redun/redun.ini").write_text(configuration)

    def _reason(self, command: Watched) -> str:
        return without_frames(super()._reason(command))

    def _scratch(self, job: str) -> str:
        return f"gs://{self._settings['bucket']}/{job}"


if __name__ == "__main__":
    serve(RedunDriver())
