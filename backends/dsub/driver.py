"""Drives `dsub --wait`, and asks `dstat` about a job that it did not report as a success."""

import json
from pathlib import Path

from mountproof.backends.client_commands import Installation, Json, Unsupported, Watched
from mountproof.driver import Driver, serve

COMPUTE_URL = "https://www.googleapis.com/compute/v1"
DATA_DISK_PATH = "/mnt/data"
LAUNCHED = "Launched job-id:"
USER = "mountproof"


def storage_arguments(storage: Json) -> list[str]:
    variable, kind = storage["variable"], storage["kind"]
    if kind == "snapshot" or storage["mount_options"]:
        raise Unsupported("dsub has no option for snapshots or mount options")
    if kind in ("blank", "local-ssd"):
        return ["--env", f"{variable}={DATA_DISK_PATH}", *data_disk_arguments(storage)]
    if storage.get("read_only") is False:
        raise Unsupported("dsub mounts read-only")
    if "type" in storage:
        raise Unsupported("dsub has no option for the type of a mounted disk")
    source = storage["source"]
    spec = f"gs://{source}" if kind == "bucket" else f"{COMPUTE_URL}/{source}"
    if kind == "image":
        spec += f" {storage.get('size_gb', 50)}"
    payer = ["--user-project", storage["billing_project"]] if "billing_project" in storage else []
    return ["--mount", f"{variable}={spec}", *payer]


def data_disk_arguments(storage: Json) -> list[str]:
    disk_type = "local-ssd" if storage["kind"] == "local-ssd" else storage.get("type")
    options = {"--disk-type": disk_type, "--disk-size": storage.get("size_gb")}
    return [f"{option}={value}" for option, value in options.items() if value]


def file_arguments(option: str, files: list[Json]) -> list[str]:
    return [
        f"{option}{'-recursive' * each['recursive']}={each['variable']}={each['url']}"
        for each in files
    ]


def job_arguments(request: Json, directory: Path) -> list[str]:
    if request["preemption_retries"]:
        raise Unsupported("dsub retries after every failure, or after none")
    if sum(each["kind"] in ("blank", "local-ssd") for each in request["storage"]) > 1:
        raise Unsupported("dsub has one data disk")
    (directory / "job.sh").write_text(request["script"])
    arguments = ["--script=job.sh", f"--retries={request['retries']}"]
    if request["tasks"] > 1:
        rows = "".join(f"{index}\n" for index in range(request["tasks"]))
        (directory / "tasks.tsv").write_text(f"--env TASK\n{rows}")
        arguments += ["--tasks", "tasks.tsv"]
    if "machine_type" in request:
        arguments.append(f"--machine-type={request['machine_type']}")
    if "time_limit_seconds" in request:
        arguments.append(f"--timeout={request['time_limit_seconds']}s")
    if request["spot"]:
        arguments.append("--preemptible")
    arguments += file_arguments("--input", request.get("inputs", []))
    arguments += file_arguments("--output", request.get("outputs", []))
    return arguments + [word for each in request["storage"] for word in storage_arguments(each)]


class DsubDriver(Driver):
    def start(self, workspace: str, options: Json, settings: Json) -> Json:
        self._dsub = Installation(options, workspace)
        self._provider = ["--provider=google-batch", f"--project={settings['project']}"]
        self._provider.append(f"--location={settings['location']}")
        self._logs = f"gs://{settings['bucket']}/logs"
        self._waits: dict[str, Watched] = {}
        self._log_folders: dict[str, str] = {}
        self._endings: dict[str, Json] = {}
        return {"ready": True, "version": self._dsub.python_package_version("dsub", "dsub")}

    def submit(self, **request: object) -> Json:
        directory = self._dsub.new_directory()
        try:
            arguments = job_arguments(request, directory)
        except Unsupported as error:
            return {"rejected": str(error)}
        logs = f"{self._logs}/{directory.name}"
        wait = self._dsub.watch(
            directory,
            "dsub",
            *self._provider,
            *(f"--user={USER}", f"--logging={logs}", "--image=debian:stable-slim"),
            *("--wait", "--poll-interval=1", *arguments),
        )
        launched = wait.next_line_with(LAUNCHED)
        if launched is None:
            return wait.refusal()
        job = wait.lines[launched].removeprefix(LAUNCHED).strip()
        self._waits[job], self._log_folders[job] = wait, logs
        return {"job": job}

    def status(self, job: str) -> Json:
        exit_status = self._waits[job].exit_status
        if exit_status is None:
            return {"state": "active"}
        if exit_status == 0:
            return {"state": "succeeded"}
        if job not in self._endings:
            self._endings[job] = self._ending(job)
        return self._endings[job]

    def cancel(self, job: str) -> None:
        self._dsub.run("ddel", *self._selection(job))

    def logs(self, job: str) -> Json:
        return {"urls": [self._log_folders[job]]}

    def _selection(self, job: str) -> list[str]:
        return [*self._provider, "--users", USER, "--jobs", job]

    def _ending(self, job: str) -> Json:
        """All that dsub's user can learn: how the wait ended, and what `dstat --full` adds."""
        listed = self._dsub.run(
            "dstat", *self._selection(job), "--status", "*", "--full", "--format=json"
        )
        tasks = json.loads(listed.stdout) if listed.returncode == 0 else []
        natives = sorted({task["status"] for task in tasks})
        details = [task.get("status-detail") or "" for task in tasks]
        events = [event["name"] for task in tasks for event in task.get("events", ())]
        last_words = self._waits[job].last_words()
        return {
            "state": "cancelled" if "CANCELED" in natives else "failed",
            "native": ", ".join(natives) or None,
            "reason": "\n".join([*details, f"events: {', '.join(events)}", last_words]),
        }


if __name__ == "__main__":
    serve(DsubDriver())
