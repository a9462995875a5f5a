"""Jobs, tasks, disks and mounts as the JSON that a world's control methods return."""

from typing import Any

from google.protobuf.json_format import MessageToDict

from mountproof.fakes.batch.jobs.records import JobRecord, TaskRecord
from mountproof.fakes.batch.vm.records import Disk, Mount, Vm

Json = dict[str, Any]


def job_json(record: JobRecord) -> Json:
    return {**MessageToDict(record.job), "id": record.id, "deleted": record.deleted}


def task_json(task: TaskRecord) -> Json:
    events = task.task.status.status_events
    return {
        "index": task.index,
        "state": task.state.name,
        "exit_code": task.exit_code,
        "attempts": task.retries + 1 if task.vm else 0,
        "failures": [code for event in events if (code := event.task_execution.exit_code)],
        "output": task.output,
        "scripted": bool(task.scripted_because),
        "scripted_because": task.scripted_because,
        "events": [event.description for event in events],
        "vm": task.vm.name if task.vm else None,
    }


def disk_json(vm: Vm, disk: Disk) -> Json:
    return {
        "vm": vm.name,
        "device_name": disk.device_name,
        "kind": disk.kind,
        "source": disk.source,
        "type": disk.type,
        "size_gb": disk.size_gb,
        "built_in": disk.is_built_in,
        "mounts": [mount_json(mount) for mount in vm.mounts if mount.disk is disk],
    }


def mount_json(mount: Mount) -> Json:
    return {
        "path": mount.path,
        "options": mount.options,
        "read_only": mount.read_only,
        "owner": mount.owner,
        "device_name": mount.disk.device_name if mount.disk else None,
        "bucket": mount.bucket.name if mount.bucket else None,
        "nfs": mount.export.name if mount.export else None,
    }
