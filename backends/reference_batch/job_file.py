"""A request of the driver protocol as a Batch job, in the JSON form of the API."""

import math
import re
from typing import Any, ClassVar

from mountproof.backends.reference_batch.staging import Staging

Json = dict[str, Any]

PREEMPTED = 50001
DEFAULT_SIZE_GB = 10
LOCAL_SSD_GB = 375
# Compute Engine's rule for the N2 and C2 series: larger machines take no fewer than this many.
VCPUS_AND_FEWEST_LOCAL_SSDS = ((10, 1), (20, 2), (40, 4), (80, 8), (128, 16))


class Inexpressible(Exception):
    """No Batch job does what a request asks."""


class JobFile:
    staging: ClassVar[type[Staging]] = Staging

    def __init__(self, request: Json) -> None:
        self.request = request

    def job(self) -> Json:
        return {
            "taskGroups": [{"taskCount": self.task_count(), "taskSpec": self.task()}],
            "allocationPolicy": {"instances": [self.instance()]},
            "logsPolicy": self.logs_policy(),
        }

    def logs_policy(self) -> Json:
        return {"destination": "CLOUD_LOGGING"}

    def task_count(self) -> int:
        return int(self.request["tasks"])

    def storage(self) -> list[Json]:
        return list(self.request["storage"])

    def task(self) -> Json:
        paths = {storage["variable"]: self.path_for_script(storage) for storage in self.storage()}
        staging = self.staging(self.request)
        return {
            "runnables": staging.around(self.runnable()),
            "environment": {"variables": paths | staging.variables()},
            "volumes": [*map(self.volume, self.storage()), *staging.volumes()],
            **self.time_limit(),
            **self.retry_policy(),
        }

    def runnable(self) -> Json:
        return {"script": {"text": self.request["script"]}}

    def time_limit(self) -> Json:
        seconds = self.request.get("time_limit_seconds")
        return {"maxRunDuration": f"{seconds}s"} if seconds else {}

    def retry_policy(self) -> Json:
        retries, after_preemption = self.request["retries"], self.request["preemption_retries"]
        if retries >= after_preemption:
            return {"maxRetryCount": retries}
        if retries:
            raise Inexpressible("Batch has one retry count, for all the failures that it retries")
        policy = {"action": "RETRY_TASK", "actionCondition": {"exitCodes": [PREEMPTED]}}
        return {"maxRetryCount": after_preemption, "lifecyclePolicies": [policy]}

    def instance(self) -> Json:
        if "template" not in self.request:
            return {"policy": self.machine()}
        if any(each["kind"] not in ("bucket", "template") for each in self.storage()):
            raise Inexpressible("a job with a template has only the template's disks")
        return {"instanceTemplate": self.template()}

    def template(self) -> str:
        return str(self.request["template"])

    def machine(self) -> Json:
        machine: Json = {
            "provisioningModel": "SPOT" if self.request["spot"] else "STANDARD",
            "disks": [self.disk(each) for each in self.storage() if each["kind"] != "bucket"],
        }
        if "machine_type" in self.request:
            machine["machineType"] = self.request["machine_type"]
        return machine

    def device_name(self, storage: Json) -> str:
        is_named = storage["kind"] == "template"
        return str(storage["source"] if is_named else storage["variable"].lower())

    def mount_path(self, storage: Json) -> str:
        # The rest of /mnt is read-only on Container-Optimized OS.
        return f"/mnt/disks/{self.device_name(storage)}"

    def path_for_script(self, storage: Json) -> str:
        return self.mount_path(storage)

    def volume(self, storage: Json) -> Json:
        volume: Json = {"mountPath": self.mount_path(storage)}
        if storage["kind"] == "bucket":
            volume["gcs"] = {"remotePath": storage["source"]}
            return {**volume, "mountOptions": self.bucket_options(storage)}
        volume["deviceName"] = self.device_name(storage)
        return {**volume, "mountOptions": self.disk_options(storage)}

    def is_read_only(self, storage: Json) -> bool:
        return storage["kind"] == "existing" or bool(storage.get("read_only"))

    def disk_options(self, storage: Json) -> list[str]:
        return ["ro" if self.is_read_only(storage) else "rw", *storage["mount_options"]]

    def bucket_options(self, storage: Json) -> list[str]:
        options = ["-o ro"] if self.is_read_only(storage) else []
        if "billing_project" in storage:
            options.append(f"--billing-project {storage['billing_project']}")
        return options + [f"-o {option}" for option in storage["mount_options"]]

    def disk(self, storage: Json) -> Json:
        attached = {"deviceName": self.device_name(storage)}
        if storage["kind"] == "existing":
            return {**attached, "existingDisk": storage["source"]}
        return {**attached, "newDisk": self.new_disk(storage)}

    def new_disk(self, storage: Json) -> Json:
        size_gb = storage.get("size_gb", DEFAULT_SIZE_GB)
        if storage["kind"] == "local-ssd":
            return {"type": "local-ssd", "sizeGb": LOCAL_SSD_GB * self.local_ssds(size_gb)}
        disk = {"type": storage.get("type", "pd-balanced"), "sizeGb": size_gb}
        if "source" in storage:
            disk[storage["kind"]] = storage["source"]
        return disk

    def local_ssds(self, size_gb: int) -> int:
        needed = math.ceil(size_gb / LOCAL_SSD_GB)
        machine = re.fullmatch(r"[nc]2-\w+-(\d+)(-\d+)?", self.request.get("machine_type", ""))
        if machine is None:
            return needed
        count = next(n for vcpus, n in VCPUS_AND_FEWEST_LOCAL_SSDS if int(machine[1]) <= vcpus)
        while count < needed:
            count *= 2
        return count
