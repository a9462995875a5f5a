"""Runs each task as a Pulsar job: a tool in one container, and Pulsar in another."""

import json
import math
import shlex
from pathlib import Path

from mountproof.backends.client_commands import Json, Unsupported
from mountproof.backends.job_commands import CommandDriver
from mountproof.driver import serve

STAGING_DISK = "/mnt/disks/pulsar_staging"
LOCAL_SSD_GB = 375


def destination(request: Json) -> Json:
    if request["spot"] or request["preemption_retries"]:
        raise Unsupported("Pulsar has no option for Spot VMs, or for retries after preemption only")
    parameters = {"retry_count": request["retries"], **staging_disk(request["storage"])}
    if "machine_type" in request:
        parameters["machine_type"] = request["machine_type"]
    if "time_limit_seconds" in request:
        parameters["walltime_limit"] = request["time_limit_seconds"]
    return parameters


def staging_disk(storage: list[Json]) -> Json:
    if not storage:
        return {}
    disk, *others = storage
    if disk["kind"] != "local-ssd" or others or disk.get("read_only") or disk["mount_options"]:
        raise Unsupported("Pulsar has one writable disk of local SSDs, and no other storage")
    return {"disk_size": LOCAL_SSD_GB * math.ceil(disk.get("size_gb", 1) / LOCAL_SSD_GB)}


def description(request: Json) -> Json:
    return {
        "command_line": shlex.join(["sh", "-c", request["script"]]),
        "container": "debian:stable-slim",
        "env": [{"name": each["variable"], "value": STAGING_DISK} for each in request["storage"]],
    }


class PulsarDriver(CommandDriver):
    module = "mountproof.backends.pulsar.job"
    package = "pulsar-app"
    submitted = "Job submitted"
    failed = "Job ended with "

    def _write_job(self, directory: Path, request: Json) -> None:
        place = {"project_id": self._settings["project"], "region": self._settings["location"]}
        job = {
            "ids": [f"{directory.name}-{number}" for number in range(request["tasks"])],
            "destination": place | destination(request),
            "description": description(request),
        }
        (directory / "job.json").write_text(json.dumps(job))


if __name__ == "__main__":
    serve(PulsarDriver())
