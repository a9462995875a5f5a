"""Reading one job from the fake, into the form that steps and laws judge."""

import json
import re
from collections.abc import Iterator

from mountproof.run.world_client import RemoteWorld
from mountproof.steps.batch.history import EXIT_CODES, RESERVED_CODES, Json, Mount, Run, ServiceJob
from mountproof.steps.batch.protocol import Kind


def read_job(world: RemoteWorld, job: Json, token: str) -> ServiceJob:
    """`job` is as the fake gives it, and `token` is that of the script that it was sent for."""
    uid = job["uid"]
    # Notes before tasks, so that no script is seen without the attempt that started it.
    noted = tuple(_noted_runs(world.call("notes", job=uid), token))
    tasks = world.call("tasks", job=uid)
    group = job["taskGroups"][0]
    spec = group["taskSpec"]
    instance = (job["allocationPolicy"].get("instances") or [{}])[0]
    policy, template = instance.get("policy", {}), instance.get("instanceTemplate", "")
    events = " ".join(event["description"] for event in job["status"].get("statusEvents", ()))
    outcome = re.search(r" to (SUCCEEDED|FAILED) for job ", events)
    return ServiceJob(
        id=job["id"],
        state="DELETED" if job["deleted"] else job["status"]["state"],
        outcome=outcome[1] if outcome else None,
        location=job["name"].split("/")[3],
        tasks=int(group["taskCount"]),
        machine_type=policy.get("machineType", ""),
        template=template.rpartition("/")[2],
        spot=policy.get("provisioningModel") in ("SPOT", "PREEMPTIBLE"),
        accelerators=len(policy.get("accelerators", ())),
        time_limit=_time_limit(spec),
        inner_time_limits=_inner_time_limits(spec["runnables"]),
        retries=spec.get("maxRetryCount", 0),
        retried_codes=_retried_codes(spec),
        has_barrier=any("barrier" in each for each in spec["runnables"]),
        containers=tuple(each["container"] for each in spec["runnables"] if "container" in each),
        mounts=tuple(_mounts(world, uid, bool(template))) if tasks else None,
        idle_disks=_idle_disks(policy, spec),
        attempts=sum(task["attempts"] for task in tasks),
        failures=tuple(code for task in tasks for code in task["failures"]),
        succeeded_tasks=sum(task["state"] == "SUCCEEDED" for task in tasks),
        runs=noted or tuple(_container_runs(tasks)),
        scripted_because=next(filter(None, (task["scripted_because"] for task in tasks)), ""),
        uses_cloud_logging=job.get("logsPolicy", {}).get("destination") == "CLOUD_LOGGING",
    )


def _noted_runs(files: list[Json], token: str) -> Iterator[Run]:
    for file in files:
        notes = dict(line.partition(": ")[::2] for line in file["text"].splitlines())
        if file["name"].startswith(token) and "started" in notes:
            yield Run(notes.get("exit") == "0", notes)


def _container_runs(tasks: list[Json]) -> Iterator[Run]:
    for task in tasks:
        if task["scripted"]:
            yield from (Run(False) for code in task["failures"] if code not in RESERVED_CODES)
            if task["state"] == "SUCCEEDED":
                yield Run(True)


def _mounts(world: RemoteWorld, uid: str, has_template: bool) -> Iterator[Mount]:
    disks = {disk["device_name"]: disk for disk in world.call("disks", job=uid)}
    for mount in world.call("mounts", job=uid):
        where = mount["path"], tuple(mount["options"]), mount["read_only"]
        if disk := disks.get(mount["device_name"]):
            source, disk_type = (disk[key].rpartition("/")[2] for key in ("source", "type"))
            kind = Kind.TEMPLATE if has_template else disk["kind"]
            name = disk["device_name"] if has_template else source
            yield Mount(kind, name, *where, disk_type, disk["size_gb"])
        elif mount["bucket"]:
            yield Mount(Kind.BUCKET, mount["bucket"], *where)


def _idle_disks(policy: Json, spec: Json) -> tuple[str, ...]:
    names = [disk.get("deviceName", "") for disk in policy.get("disks", ())]
    return tuple(name for name in names if name not in json.dumps(spec))


def _seconds(duration: str | None) -> float:
    return float((duration or "0s").removesuffix("s"))


def _time_limit(spec: Json) -> float | None:
    """Among several runnables, the script's is not known. It has no more than the longest limit."""
    own = [_seconds(each.get("timeout")) for each in spec["runnables"] if "barrier" not in each]
    limits = _seconds(spec.get("maxRunDuration")), max(own, default=0) if all(own) else 0
    return min(filter(None, limits), default=None)


def _inner_time_limits(runnables: list[Json]) -> frozenset[float]:
    """The word is both a runnable's member and a command."""
    commands = re.findall(r"\btimeout\b(.{0,60})", json.dumps(runnables))
    return frozenset(float(number) for words in commands for number in re.findall(r"\d+", words))


def _retried_codes(spec: Json) -> frozenset[int]:
    for policy in spec.get("lifecyclePolicies", ()):
        listed = frozenset(policy["actionCondition"]["exitCodes"])
        return EXIT_CODES & listed if policy["action"] == "RETRY_TASK" else EXIT_CODES - listed
    return EXIT_CODES
