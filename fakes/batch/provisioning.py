"""The model's second layer: VMs, their disks, and what mounting them does."""

import posixpath
import secrets

from mountproof.fakes.batch.config import MAX_DISK_GB, Content
from mountproof.fakes.batch.machine_types import DISK_TYPES, LOCAL_SSD_GB, MachineType
from mountproof.fakes.batch.messages import Message
from mountproof.fakes.batch.project import Project
from mountproof.fakes.batch.records import Disk, JobRecord, Mount, Vm, mount_options

DEFAULT_DISK_GB = 500
_WRITABLE_ON_COS = ("/mnt/disks/", "/home/", "/tmp/", "/var/")
_BAD_OPTION = "wrong fs type, bad option, bad superblock on /dev/sdb."


def _is_no_option(option: str) -> bool:
    """We keep no list of ext4's options, but all are in lower case. `X-` is for user space."""
    name = option.partition("=")[0]
    return name != name.lower() and not name.lower().startswith("x-")


class ProvisioningError(Exception):
    """Compute Engine could not make a VM."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(f"Batch Error: code - CODE_GCE_{code}, description - {description}")


class Provisioning(Project):
    def create_vm(self, record: JobRecord) -> Vm:
        vm = Vm(10**18 + secrets.randbelow(8 * 10**18), self.vm_zone(record))
        disks = [self.new_disk(record, vm, attached) for attached in record.policy.disks]
        self.check_machine(record, disks)
        for number, disk in enumerate(disks, start=1):
            disk.device_name = disk.device_name or f"persistent-disk-{number}"
            vm.disks[disk.device_name] = disk
            self.journal.record(
                "disk",
                f"{disk.device_name}: {disk.size_gb} GB, {disk.kind} {disk.source}".rstrip(),
                job=record.id,
                device_name=disk.device_name,
                kind=disk.kind,
                source=disk.source,
            )
        self._mount_volumes(record, vm)
        record.vms.append(vm)
        return vm

    def delete_vm(self, vm: Vm) -> None:
        if self.machines and not vm.deleted:
            self.machines.delete(vm)
        vm.deleted = True

    def vm_zone(self, record: JobRecord) -> str:
        """The zone of the job's existing disk if that is allowed, or else the first allowed."""
        places = record.job.allocation_policy.location.allowed_locations
        zones = [place.removeprefix("zones/") for place in places if place.startswith("zones/")]
        needed = [f"/{attached.existing_disk}" for attached in record.policy.disks]
        beside_disk = (zone for zone in zones if any(f"/zones/{zone}/" in url for url in needed))
        return next(beside_disk, zones[0] if zones else f"{record.location}-a")

    def tasks_per_vm(self, record: JobRecord) -> int:
        if record.group.task_count_per_node:
            return int(record.group.task_count_per_node)
        machine, needs = MachineType.parse(record.policy.machine_type), record.spec.compute_resource
        if machine is None:
            return 1
        by_cpu = machine.cpus * 1000 // max(needs.cpu_milli, 1)
        return int(max(1, min(by_cpu, machine.memory_mib // max(needs.memory_mib, 1))))

    def check_machine(self, record: JobRecord, disks: list[Disk]) -> None:
        if any(each.instance_template for each in record.job.allocation_policy.instances):
            self.journal.record_gap("instanceTemplate")
            raise ProvisioningError("RESOURCE_NOT_FOUND", "this fake has no instance templates")
        disk_types = [record.policy.boot_disk.type_, *(disk.type for disk in disks)]
        for disk_type in filter(None, disk_types):
            if not DISK_TYPES.fullmatch(disk_type.rpartition("/diskTypes/")[2]):
                raise ProvisioningError("INVALID_FIELD_VALUE", f"No disk type is {disk_type!r}.")
        name = record.policy.machine_type
        if (machine := MachineType.parse(name)) is None:
            return
        for disk_type in disk_types:
            if not machine.takes_disk(disk_type):
                clash = f"[{disk_type}, {name}] features are not compatible for creating instance."
                raise ProvisioningError("INVALID_FIELD_VALUE", clash)
        ssds = sum(disk.size_gb // LOCAL_SSD_GB for disk in disks if disk.kind == "local-ssd")
        if not machine.takes_local_ssds(ssds):
            raise ProvisioningError("BAD_REQUEST", f"{name} cannot have {ssds} local SSDs.")

    def new_disk(self, record: JobRecord, vm: Vm, attached_disk: Message) -> Disk:
        kind, source = self.disk_source(record, attached_disk)
        if kind == "existing" and f"/zones/{vm.zone}/" not in source:
            raise ProvisioningError("BAD_REQUEST", f"The disk '{source}' is not in {vm.zone}.")
        asked, content = attached_disk.new_disk, self.disk_content(record, attached_disk)
        disk_type = "" if kind == "existing" else asked.type_ or "pd-standard"
        size_gb = self.disk_size_gb(asked, content)
        return Disk(attached_disk.device_name, kind, source, disk_type, size_gb, content)

    def disk_source(self, record: JobRecord, attached_disk: Message) -> tuple[str, str]:
        """A disk's kind, and the URL of what it is made from."""
        asked = attached_disk.new_disk
        if attached_disk.existing_disk:
            scope = f"zones/{self.vm_zone(record)}/disks"
            return "existing", self.resolve(attached_disk.existing_disk, scope)
        if asked.snapshot:
            return "snapshot", self.resolve(asked.snapshot, "global/snapshots")
        if asked.image:
            return "image", self.resolve(asked.image, "global/images").replace("/family/", "/")
        return ("local-ssd" if asked.type_ == "local-ssd" else "blank"), ""

    def disk_content(self, record: JobRecord, attached_disk: Message) -> Content | None:
        kind, source = self.disk_source(record, attached_disk)
        if not source:
            asked = attached_disk.new_disk
            size_gb = asked.size_gb or (LOCAL_SSD_GB if kind == "local-ssd" else DEFAULT_DISK_GB)
            return Content(size_gb=min(size_gb, MAX_DISK_GB))
        if source not in self.sources:
            raise ProvisioningError("RESOURCE_NOT_FOUND", f"The resource '{source}' was not found")
        if kind == "snapshot" and not self.can_read_snapshot(source):
            return None
        return self.sources[source]

    def can_read_snapshot(self, name: str) -> bool:
        return self.snapshot_access

    def disk_size_gb(self, new_disk: Message, content: Content | None) -> int:
        """A disk made from an image or a snapshot has that source's size, whatever was asked."""
        size_gb: int = content.size_gb if content else new_disk.size_gb
        if new_disk.type_ == "local-ssd":
            return -(-size_gb // LOCAL_SSD_GB) * LOCAL_SSD_GB
        return size_gb

    def volumes(self, record: JobRecord) -> list[Message]:
        return list(record.spec.volumes)

    def mount_path(self, volume: Message) -> str:
        path: str = volume.mount_path or f"/mnt/disks/{volume.device_name}"
        return posixpath.normpath("/" + path.lstrip("/"))

    def is_read_only(self, volume: Message) -> bool:
        words = [word for option in mount_options(volume) for word in option.split()]
        return [word for word in words if word in ("ro", "rw")][-1:] == ["ro"]

    def replays_journal(self, volume: Message) -> bool:
        return {"noload", "norecovery"}.isdisjoint(mount_options(volume))

    def mount_error(self, vm: Vm, volume: Message) -> str | None:
        if volume.HasField("gcs"):
            return self._bucket_error(volume)
        if volume.HasField("nfs"):
            self.journal.record_gap("NFS volume")
            return "mount.nfs: this fake has no NFS servers"
        disk = vm.disks.get(volume.device_name)
        # The ticket's error names the device, not the path that the job asked for.
        mount = f"mount: /mnt/disks/{volume.device_name}:"
        if disk is None or disk.content is None or not disk.content.formatted:
            return f"{mount} special device UUID= does not exist."
        if any(map(_is_no_option, mount_options(volume))):
            return f"{mount} {_BAD_OPTION}"
        if not disk.content.unflushed:
            return None
        if disk.kind == "existing" and self.replays_journal(volume):
            return f"{mount} cannot mount /dev/sdb read-only."
        if not self.replays_journal(volume) and not self._mounts_read_only(disk, volume):
            return f"{mount} {_BAD_OPTION}"
        return None

    def _mounts_read_only(self, disk: Disk | None, volume: Message) -> bool:
        return self.is_read_only(volume) or (disk is not None and disk.kind == "existing")

    def _bucket_error(self, volume: Message) -> str | None:
        name = volume.gcs.remote_path.partition("/")[0]
        if (bucket := self.buckets.get(name)) is None:
            return f"gcsfuse: cannot mount {name}: bucket doesn't exist"
        if bucket.requester_pays and "billing-project" not in " ".join(volume.mount_options):
            return f"gcsfuse: {name} is a requester pays bucket but no user project provided."
        return None

    def _boot_disk_error(self, record: JobRecord, path: str) -> str | None:
        """Container-Optimized OS, the default for containers, has a read-only root."""
        image = record.policy.boot_disk.image
        has_scripts = any(runnable.HasField("script") for runnable in record.spec.runnables)
        is_cos = "batch-cos" in image if image else not has_scripts
        if is_cos and not path.startswith(_WRITABLE_ON_COS):
            return f"mkdir: cannot create directory '{path}': Read-only file system"
        return None

    def _mount_volumes(self, record: JobRecord, vm: Vm) -> None:
        volumes = self.volumes(record)
        if volumes and (fault := self.faults.take("mount", {"job": record.id})):
            vm.mount_error = fault.message or f"mount: {self.mount_path(volumes[0])}: failed."
        for volume in volumes:
            mount = self._new_mount(vm, volume)
            vm.mounts.append(mount)
            vm.mount_error = (
                vm.mount_error
                or self._boot_disk_error(record, mount.path)
                or self.mount_error(vm, volume)
            )

    def _new_mount(self, vm: Vm, volume: Message) -> Mount:
        disk = vm.disks.get(volume.device_name)
        bucket, _, folder = volume.gcs.remote_path.rstrip("/").partition("/")
        return Mount(
            self.mount_path(volume),
            mount_options(volume),
            self._mounts_read_only(disk, volume),
            disk,
            self.replays_journal(volume),
            self.buckets.get(bucket),
            f"{folder}/" if folder else "",
        )
