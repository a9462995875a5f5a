"""The whole Batch model, with the methods by which tests arrange and inspect it."""

from typing import Any

from google.protobuf.json_format import MessageToDict

from mountproof.fakes.batch.config import BatchConfig, Outcome
from mountproof.fakes.batch.execution import PREEMPTED
from mountproof.fakes.batch.logs import Logs
from mountproof.fakes.batch.messages import batch_type
from mountproof.fakes.batch.project import PROJECT_NUMBER
from mountproof.fakes.batch.records import Disk, JobRecord, Mount, TaskRecord, Vm
from mountproof.fakes.core.world import control

Json = dict[str, Any]


class BatchWorld(Logs):
    """Where a method takes `job`, that is a job's id, uid or name."""

    @control
    def describe(self) -> dict[str, str]:
        return {
            "project": self.project,
            "project_number": PROJECT_NUMBER,
            "location": self.config.location,
            "parent": self.location_name(self.config.location),
            "zone": self.zone,
        }

    @control
    async def prepare_machines(self) -> None:
        """Do now the work that would otherwise delay the fake's first script."""
        if self.machines:
            await self.machines.prepare()

    @control
    def add_snapshot(self, name: str, files: dict[str, str] | None = None, **keys: Any) -> str:
        self._add("snapshots", name, files, keys)
        return self.global_url("snapshots", name)

    @control
    def add_image(self, name: str, files: dict[str, str] | None = None, **keys: Any) -> str:
        self._add("images", name, files, keys)
        return self.global_url("images", name)

    @control
    def add_disk(self, name: str, files: dict[str, str] | None = None, **keys: Any) -> str:
        self._add("disks", name, files, keys)
        return self.disk_url(name, keys.get("zone"))

    @control
    def add_bucket(self, name: str, files: dict[str, str] | None = None, **keys: Any) -> str:
        self._add("buckets", name, files, keys)
        return name

    @control
    def bucket_files(self, name: str) -> dict[str, str]:
        objects = self.buckets[name].objects
        return {path: data.decode(errors="replace") for path, data in objects.items()}

    @control
    def set_snapshot_access(self, allowed: bool) -> None:
        self.snapshot_access = allowed
        self.journal.record("snapshot access", "granted" if allowed else "revoked")

    @control
    def script_outcome(self, **keys: Any) -> None:
        self.outcomes.append(Outcome(**keys))

    @control
    def jobs(self) -> list[Json]:
        return [_job_json(record) for record in self._settled_history()]

    @control
    def job_uids(self) -> list[str]:
        """Oldest first. Much cheaper to poll than `jobs`."""
        return [record.job.uid for record in self._settled_history()]

    @control
    def job(self, job: str) -> Json:
        return _job_json(self._record(job))

    @control
    def tasks(self, job: str) -> list[Json]:
        return [_task_json(task) for task in self._record(job).tasks]

    @control
    def output(self, job: str) -> str:
        return "".join(task.output for task in self._record(job).tasks)

    @control
    def notes(self, job: str) -> list[Json]:
        """The files that the job's scripts have left in /var/spool/notes."""
        return [
            {"vm": vm.name, "name": name, "text": data.decode(errors="replace")}
            for vm in self._record(job).vms
            for name, data in (self.machines.notes(vm) if self.machines else {}).items()
        ]

    @control
    def disks(self, job: str) -> list[Json]:
        return [_disk_json(vm, disk) for vm in self._record(job).vms for disk in vm.disks.values()]

    @control
    def mounts(self, job: str) -> list[Json]:
        """Those of the job's first VM. The others have the same."""
        return [_mount_json(mount) for vm in self._record(job).vms[:1] for mount in vm.mounts]

    @control
    def cancel(self, job: str) -> None:
        self.cancel_job(batch_type("CancelJobRequest")(name=self._record(job).job.name))
        self.agenda.run_due()

    @control
    def delete(self, job: str) -> None:
        self.delete_job(batch_type("DeleteJobRequest")(name=self._record(job).job.name))
        self.agenda.run_due()

    @control
    def preempt(self, job: str, exit_code: int = PREEMPTED) -> None:
        record = self._record(job)
        self.lose_vms(record, list(record.vms), exit_code)
        self.agenda.run_due()

    def _add(self, table: str, name: str, files: dict[str, str] | None, keys: Json) -> None:
        resource = {"files": files or {}, **keys}
        self.add_resources(BatchConfig.model_validate({table: {name: resource}}))
        self.journal.record(f"{table[:-1]} created", name)

    def _settled_history(self) -> list[JobRecord]:
        self.agenda.run_due()
        return self.registry.history

    def _record(self, job: str) -> JobRecord:
        self.agenda.run_due()
        name = job.replace(f"projects/{PROJECT_NUMBER}/", f"projects/{self.project}/")
        if name not in self.registry.known_as:
            raise LookupError(f"this world has had no job {job!r}")
        return self.registry.known_as[name]


def _job_json(record: JobRecord) -> Json:
    return {**MessageToDict(record.job), "id": record.id, "deleted": record.deleted}


def _task_json(task: TaskRecord) -> Json:
    events = task.task.status.status_events
    return {
        "index": task.index,
        "state": task.state.name,
        "exit_code": task.exit_code,
        "attempts": task.retries + 1 if task.vm else 0,
        "failures": [code for event in events if (code := event.task_execution.exit_code)],
        "output": task.output,
        "scripted": task.scripted,
        "events": [event.description for event in events],
        "vm": task.vm.name if task.vm else None,
    }


def _disk_json(vm: Vm, disk: Disk) -> Json:
    return {
        "vm": vm.name,
        "device_name": disk.device_name,
        "kind": disk.kind,
        "source": disk.source,
        "type": disk.type,
        "size_gb": disk.size_gb,
        "mounts": [_mount_json(mount) for mount in vm.mounts if mount.disk is disk],
    }


def _mount_json(mount: Mount) -> Json:
    return {
        "path": mount.path,
        "options": mount.options,
        "read_only": mount.read_only,
        "device_name": mount.disk.device_name if mount.disk else None,
        "bucket": mount.bucket.name if mount.bucket else None,
    }
