"""The requests that the service refuses."""

import posixpath
import re

from mountproof.fakes.batch.api.errors import ApiError, Code, invalid
from mountproof.fakes.batch.api.messages import LogsPolicy, Message, TaskGroup
from mountproof.fakes.batch.config import MAX_DISK_GB, is_plain_path
from mountproof.fakes.batch.jobs.secret_manager import VERSION_NAME
from mountproof.fakes.batch.vm.launcher import SYSTEM_FOLDERS
from mountproof.fakes.batch.vm.mounts import mount_options

MAX_JOB_BYTES = 1 << 20
MAX_TASKS = 100_000
MAX_RUNNABLES = 100
MAX_DISKS = 127
MAX_LABELS = 64

_RFC_1035_NAME = re.compile(r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?")
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_DEVICE_NAME = re.compile(r"\w[\w.-]{0,62}", re.ASCII)
# Only the comma is known to be refused (Nextflow 4331). The rest follows from the message.
_UNSAFE_FOR_GCSFUSE = re.compile(r"[,;&|$`<>()\n]")
_NETWORK_OPTION = re.compile(r"(^|\s)--net(work)?[\s=]")
_LABEL = re.compile(r"[\w-]{0,63}")


def require(condition: object, field: str, reason: str) -> None:
    if not condition:
        raise invalid(field, reason)


def check_job_id(job_id: str) -> None:
    matches = not job_id or _RFC_1035_NAME.fullmatch(job_id)
    require(matches, "job_id", f"It must match ^{_RFC_1035_NAME.pattern}$")


def check_request_id(request_id: str) -> None:
    is_uuid = _UUID.fullmatch(request_id) and request_id.strip("0-")
    require(not request_id or is_uuid, "request_id", "It must be a UUID other than zero.")


def check_job(job: Message, policy: Message, location: str) -> None:
    size = job.ByteSize()
    require(size <= MAX_JOB_BYTES, "job", f"It has {size} bytes, and the limit is 1 MB.")
    require(0 <= job.priority <= 99, "priority", "It must be between 0 and 99.")
    require(len(job.task_groups) == 1, "task_groups", "A job needs exactly one task group.")
    _check_labels(job.labels)
    _check_labels(job.allocation_policy.labels)
    _check_group(job.task_groups[0])
    _check_spec(job.task_groups[0].task_spec)
    _check_locations(job.allocation_policy.location.allowed_locations, location)
    _check_subnetworks(job.allocation_policy, location)
    _check_tags(job.allocation_policy.tags)
    has_path = job.logs_policy.destination != LogsPolicy.PATH or job.logs_policy.logs_path
    require(has_path, "logs_path", "The destination PATH needs one.")
    _check_disks(policy)
    _check_volumes(job.task_groups[0].task_spec.volumes, policy)


def _check_labels(labels: Message) -> None:
    require(len(labels) <= MAX_LABELS, "labels", f"At most {MAX_LABELS} are allowed.")
    for key, value in labels.items():
        plain = all(_LABEL.fullmatch(text) and text == text.lower() for text in (key, value))
        reason = "Use at most 63 lowercase letters, digits, _ and -, and start a key with a letter"
        require(plain and key[:1].isalpha(), "labels", f"{reason}: {key}={value}")


def _check_tags(tags: Message) -> None:
    for tag in tags:
        require(_RFC_1035_NAME.fullmatch(tag), "tags", f"{tag!r} does not comply with RFC 1035.")


def _check_group(group: Message) -> None:
    count = len(group.task_environments) or group.task_count or 1
    require(0 < count <= MAX_TASKS, "task_count", f"It must be between 1 and {MAX_TASKS}.")
    require(group.parallelism >= 0, "parallelism", "It cannot be negative.")
    require(group.task_count_per_node >= 0, "task_count_per_node", "It cannot be negative.")
    in_order = group.scheduling_policy == TaskGroup.IN_ORDER
    require(not in_order or group.parallelism <= 1, "parallelism", "It must be 1 for IN_ORDER.")
    if any(runnable.HasField("barrier") for runnable in group.task_spec.runnables):
        together = (1 if in_order else group.parallelism or count) >= count
        require(together, "parallelism", "A barrier needs all tasks to run at once.")
    for environment in group.task_environments:
        _check_environment(environment)


def _check_spec(spec: Message) -> None:
    count = len(spec.runnables)
    require(0 < count <= MAX_RUNNABLES, "runnables", f"A task needs 1 to {MAX_RUNNABLES}.")
    require(0 <= spec.max_retry_count <= 10, "max_retry_count", "It must be between 0 and 10.")
    require(len(spec.lifecycle_policies) <= 1, "lifecycle_policies", "Only one is supported.")
    for policy in spec.lifecycle_policies:
        complete = policy.action and policy.action_condition.exit_codes
        require(complete, "lifecycle_policies", "A policy needs an action and exit codes.")
    needs = spec.compute_resource
    require(min(needs.cpu_milli, needs.memory_mib) >= 0, "compute_resource", "It is negative.")
    require(spec.max_run_duration.ToNanoseconds() >= 0, "max_run_duration", "It is negative.")
    _check_variables(spec.environments)
    _check_environment(spec.environment)
    for runnable in spec.runnables:
        _check_runnable(runnable)


def _check_runnable(runnable: Message) -> None:
    script = runnable.script
    runs = script.text or script.path or runnable.container.image_uri
    reason = "Each needs a script's text or path, a container's image_uri, or a barrier."
    require(runs or runnable.HasField("barrier"), "runnables", reason)
    require("\0" not in script.path, "script.path", "It holds a NUL.")
    require(runnable.timeout.ToNanoseconds() >= 0, "timeout", "It is negative.")
    _check_environment(runnable.environment)
    container = runnable.container
    if container.block_external_network and not container.enable_image_streaming:
        reason = "A network cannot be given with block_external_network."
        require(not _NETWORK_OPTION.search(container.options), "container.options", reason)


def _check_environment(environment: Message) -> None:
    _check_variables(environment.variables)
    _check_variables(environment.secret_variables)
    for name, version in environment.secret_variables.items():
        # Not quoted: a client that confuses the two maps has put the secret itself here.
        reason = f"{name} is not of the form projects/*/secrets/*/versions/*"
        require(VERSION_NAME.fullmatch(version), "secret_variables", reason)


def _check_variables(variables: Message) -> None:
    for name, value in variables.items():
        plain = name and "=" not in name and "\0" not in name + value
        require(plain, "environment", f"No process can have the variable {name!r}.")


def _check_locations(allowed: Message, location: str) -> None:
    in_region = re.compile(f"regions/{location}|zones/{location}-[a-z]")
    if not all(in_region.fullmatch(place) for place in allowed):
        raise ApiError(
            Code.INVALID_ARGUMENT,
            "allowed locations must be in the same region as the resource. "
            f"Resource region: {location}, allowed locations: [{' '.join(allowed)}]",
        )


def _check_subnetworks(allocation: Message, location: str) -> None:
    if allocation.instances and allocation.instances[0].instance_template:
        return  # The template's network is used in place of the job's.
    for interface in allocation.network.network_interfaces:
        region = re.search(r"regions/([a-z0-9-]+)/subnetworks/", interface.subnetwork)
        reason = f"{interface.subnetwork!r} is not in {location}, where the VMs are."
        require(not region or region[1] == location, "subnetwork", reason)


def _check_disks(policy: Message) -> None:
    require(not policy.boot_disk.snapshot, "boot_disk", "A boot disk cannot use a snapshot.")
    require(policy.boot_disk.type_ != "local-ssd", "boot_disk", "It cannot be a local SSD.")
    require(len(policy.disks) <= MAX_DISKS, "disks", f"At most {MAX_DISKS} can be attached.")
    names = [attached.device_name for attached in policy.disks if attached.device_name]
    require(len(names) == len(set(names)), "device_name", "Two disks have the same one.")
    for name in names:
        require(_DEVICE_NAME.fullmatch(name), "device_name", f"{name!r} cannot name a device.")
    ssds = [each.new_disk for each in policy.disks if each.new_disk.type_ == "local-ssd"]
    require(len(ssds) <= 1, "disks", "A VM can have only one local SSD setting.")
    for ssd in ssds:
        is_known = ssd.disk_interface.lower() in ("", "scsi", "nvme")
        require(is_known, "disk_interface", "It must be SCSI or NVMe.")
    for attached in policy.disks:
        disk = attached.new_disk
        described = attached.HasField("new_disk") or attached.existing_disk
        require(described, "disks", "Each needs new_disk or existing_disk.")
        require(0 <= disk.size_gb <= MAX_DISK_GB, "size_gb", f"The limit is {MAX_DISK_GB}.")
        has_source = disk.image or disk.snapshot
        require(disk.type_ != "local-ssd" or not has_source, "new_disk", "A local SSD is blank.")


def _check_volumes(volumes: Message, policy: Message) -> None:
    require(len(volumes) <= MAX_DISKS, "volumes", f"At most {MAX_DISKS} can be mounted.")
    disks = {attached.device_name: attached for attached in policy.disks}
    paths = [_checked_mount_path(volume) for volume in volumes]
    require(len(paths) == len(set(paths)), "mount_path", "Two volumes have the same one.")
    for volume in volumes:
        if name := volume.device_name:
            require(name in disks, "device_name", f"No attached disk is named {name!r}.")
            writes = disks[name].existing_disk and "rw" in mount_options(volume)
            require(not writes, "mount_options", "An existing disk cannot be written.")
        for option in volume.mount_options if volume.HasField("gcs") else ():
            reason = f"mount_option {option} has potential shell injection, please check again."
            require(not _UNSAFE_FOR_GCSFUSE.search(option), "volume.mount_options", reason)


def _checked_mount_path(volume: Message) -> str:
    source = volume.device_name or volume.gcs.remote_path or volume.nfs.server
    require(source, "volumes", "Each needs a device_name, a bucket or an NFS server.")
    path: str = volume.mount_path or (volume.device_name and f"/mnt/disks/{volume.device_name}")
    inside = posixpath.normpath(path).lstrip("/")
    plain = path.startswith("/") and ".." not in path.split("/") and is_plain_path(inside)
    require(plain, "mount_path", f"{path!r} is not an absolute path below / without '..'.")
    is_free = inside.partition("/")[0] not in SYSTEM_FOLDERS
    require(is_free, "mount_path", f"{path!r} would hide the system's own files.")
    return inside
