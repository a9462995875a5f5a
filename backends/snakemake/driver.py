"""Runs each job as a workflow of one rule, in the plugin's container mode."""

import shutil
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from mountproof.backends.client_commands import Installation, Json, Unsupported, Watched
from mountproof.driver import Driver, DriverError, serve

PLUGIN = "snakemake_executor_plugin_googlebatch"
# The other mode's tasks begin by installing Snakemake from the internet.
CONTAINER_MODE = (
    "--googlebatch-image-family=batch-cos-stable-official",
    "--googlebatch-image-project=batch-custom-image",
)
# A task begins and ends with `pip install`, which would succeed on a VM that has the internet.
# Snakemake itself is started as `python`, and a rule does not inherit these functions.
SKIP_PIP = "--precommand=pip() { :; } && python3() { :; }"
MOUNT_PATH = "/mnt/disks/share"
POLLED = " has state "
POLL_SECONDS = 1


def bucket_resources(storage: list[Json]) -> list[str]:
    """A rule's `resources` section. The plugin has no command-line option for a bucket."""
    if not storage:
        return []
    bucket, *others = storage
    has_options = bucket.get("read_only") or bucket["mount_options"] or "billing_project" in bucket
    if bucket["kind"] != "bucket" or others or has_options:
        raise Unsupported("the plugin mounts one bucket, without options, and no disk")
    return [f"googlebatch_bucket={bucket['source']!r}", f"googlebatch_mount_path={MOUNT_PATH!r}"]


def job_arguments(request: Json) -> list[str]:
    if request["preemption_retries"]:
        raise Unsupported("Snakemake retries after every failure, or after none")
    arguments = [
        f"--googlebatch-work-tasks={request['tasks']}",
        f"--googlebatch-retry-count={request['retries']}",
    ]
    if "machine_type" in request:
        arguments.append(f"--googlebatch-machine-type={request['machine_type']}")
    if "time_limit_seconds" in request:
        arguments.append(f"--googlebatch-max-run-duration={request['time_limit_seconds']}s")
    if request["spot"]:
        arguments += ["--preemptible-retries=0", "--preemptible-rules"]
    return arguments


def file_entry(file: Json, is_output: bool) -> str:
    stored = f"storage({file['url']!r})"
    entry = f"directory({stored})" if is_output and file["recursive"] else stored
    return f"{file['variable']}={entry}"


def snakefile(request: Json, name: str) -> str:
    """As users' rules do, it has an output, which is all that tells Snakemake of a failure."""
    inputs, outputs = request.get("inputs", []), request.get("outputs", [])
    paths = {each["variable"]: MOUNT_PATH for each in request["storage"]}
    paths |= {each["variable"]: f"{{input.{each['variable']}:q}}" for each in inputs}
    paths |= {each["variable"]: f"{{output.{each['variable']}:q}}" for each in outputs}
    exports = "".join(f"export {variable}={path}\n" for variable, path in paths.items())
    shell = exports + request["script"].replace("{", "{{").replace("}", "}}")
    sections = {
        "input": [file_entry(each, is_output=False) for each in inputs],
        "output": [
            f"touch('{name}.done')",
            *(file_entry(each, is_output=True) for each in outputs),
        ],
        "resources": bucket_resources(request["storage"]),
        "shell": [repr(shell)],
    }
    lines = (f"    {key}: {', '.join(values)}\n" for key, values in sections.items() if values)
    return f"rule job:\n{''.join(lines)}"


@dataclass
class Workflow:
    directory: Path
    command: Watched
    first_poll: int
    """What comes before that line of output is the job as it was sent."""
    is_interrupted: bool = False

    def reason(self) -> str:
        """What Snakemake printed about the job, and the logs that it points its user to."""
        lines = self.command.lines[self.first_poll :]
        return "".join(dict.fromkeys(lines)) + self.logs()

    def logs(self) -> str:
        logs = self.directory.glob(".snakemake/googlebatch_logs/**/*.log")
        return "".join(log.read_text(errors="replace") for log in logs)


class SnakemakeDriver(Driver):
    def start(self, workspace: str, options: Json, settings: Json) -> Json:
        self._snakemake = Installation(options, workspace)
        if shutil.which("git") is None:
            raise DriverError("Snakemake needs git on the PATH, to list a workflow's sources")
        self._workflows: dict[str, Workflow] = {}
        self._executor = [
            *("--executor=googlebatch", "--jobs=1", *CONTAINER_MODE, SKIP_PIP, "--latency-wait=0"),
            f"--googlebatch-project={settings['project']}",
            f"--googlebatch-region={settings['location']}",
            f"--seconds-between-status-checks={POLL_SECONDS}",
            "--default-storage-provider=gcs",
            f"--default-storage-prefix=gs://{settings['bucket']}",
            f"--storage-gcs-project={settings['project']}",
        ]
        core, plugin = (
            self._snakemake.python_package_version("snakemake", package)
            for package in ("snakemake", PLUGIN)
        )
        return {"ready": True, "version": core and f"{core}, plugin {plugin}"}

    def submit(self, **request: object) -> Json:
        directory = self._snakemake.new_directory()
        try:
            arguments, rule = job_arguments(request), snakefile(request, directory.name)
        except Unsupported as error:
            return {"rejected": str(error)}
        (directory / "Snakefile").write_text(rule)
        command = self._snakemake.watch(directory, "snakemake", *self._executor, *arguments)
        first_poll = command.next_line_with(POLLED)
        if first_poll is None:
            return command.refusal()
        self._workflows[directory.name] = Workflow(directory, command, first_poll)
        return {"job": directory.name}

    def status(self, job: str) -> Json:
        workflow = self._workflows[job]
        if workflow.command.exit_status is None:
            return {"state": "active"}
        if workflow.command.exit_status == 0:
            return {"state": "succeeded"}
        state = "cancelled" if workflow.is_interrupted else "failed"
        return {"state": state, "reason": workflow.reason()}

    def logs(self, job: str) -> Json:
        return {"text": self._workflows[job].logs(), "cloud_logging": True}

    def cancel(self, job: str) -> None:
        """Press Ctrl-C between two polls: during one, Snakemake's list of active jobs is empty."""
        workflow = self._workflows[job]
        workflow.command.next_line_with(POLLED, start=len(workflow.command.lines))
        time.sleep(POLL_SECONDS / 4)
        workflow.is_interrupted = True
        workflow.command.process.send_signal(signal.SIGINT)


if __name__ == "__main__":
    serve(SnakemakeDriver())
