"""Defects in making and mounting disks."""

from mountproof.backends.reference_batch_service.registry import mutant
from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.compute.errors import ProvisioningError
from mountproof.fakes.batch.compute.sources import Sources
from mountproof.fakes.batch.config import Content
from mountproof.fakes.batch.jobs.job_rpcs import JobRpcs
from mountproof.fakes.batch.jobs.provisioning import Provisioning
from mountproof.fakes.batch.jobs.records import JobRecord, instance_policy
from mountproof.fakes.batch.vm.disks import Disks
from mountproof.fakes.batch.vm.mounts import Mounter
from mountproof.fakes.batch.vm.records import Disk


@mutant("no-snapshot-access", caught_by="GS-001")
class CannotReadSnapshots(Sources):
    """The service as the ticket met it: it may use images, but not snapshots."""

    def can_read_snapshot(self, name: str) -> bool:
        return False


@mutant("snapshot-ignored", caught_by="GS-001")
class IgnoresSnapshots(Disks):
    """Attaches a blank disk for a snapshot, on which the ticket's `ls` succeeds."""

    def disk_content(self, zone: str, attached_disk: Message) -> Content | None:
        content = super().disk_content(zone, attached_disk)
        return Content() if attached_disk.new_disk.snapshot else content


@mutant("mounted-by-device-name", caught_by="GS-030")
class MountsByDeviceName(Mounter):
    """Mounts a disk under its device name, as the ticket's error suggests."""

    def mount_path(self, volume: Message) -> str:
        return f"/mnt/disks/{volume.device_name}"


@mutant("volumes-by-position", caught_by="GS-031")
class PairsByPosition(Mounter):
    """Gives the first volume the first disk, whatever their device names are."""

    def volumes(self, spec: Message, policy: Message) -> list[Message]:
        volumes = [type(volume).FromString(volume.SerializeToString()) for volume in spec.volumes]
        for volume, attached in zip(volumes, policy.disks, strict=False):
            volume.device_name = attached.device_name
        return volumes


@mutant("ro-ignored", caught_by="GS-032")
class MountsWritable(Mounter):
    """Takes no notice of `ro`."""

    def is_read_only(self, volume: Message) -> bool:
        return False


@mutant("existing-disk-formatted", caught_by="GS-033")
class FormatsExistingDisks(Disks):
    """Formats an existing disk as it does a new one."""

    def disk_content(self, zone: str, attached_disk: Message) -> Content | None:
        content = super().disk_content(zone, attached_disk)
        return Content() if attached_disk.existing_disk else content


@mutant("missing-image-blank", caught_by="GS-034")
class SubstitutesBlankForImage(Disks):
    """Attaches a blank disk when it cannot find an image."""

    def disk_source(self, zone: str, attached_disk: Message) -> tuple[str, str]:
        kind, source = super().disk_source(zone, attached_disk)
        is_missing = kind == "image" and source not in self.sources.by_url
        return ("blank", "") if is_missing else (kind, source)


@mutant("tasks-per-node-ignored", caught_by="GS-035")
class FillsEachVm(Provisioning):
    """Takes no notice of taskCountPerNode."""

    def tasks_per_vm(self, record: JobRecord) -> int:
        return int(record.group.task_count)


@mutant("clones-share-a-uuid", caught_by="GS-040")
class MountsOneCloneTwice(JobRpcs):
    """Mounts by UUID, which all disks from one snapshot share, and so finds the first each time."""

    def apply_defaults(self, job: Message) -> None:
        # The fake keeps each mount's files apart, so the scripts are led to the first mount.
        super().apply_defaults(job)
        spec, first_path = job.task_groups[0].task_spec, dict[str, str]()
        sources = {disk.device_name: disk.new_disk.snapshot for disk in instance_policy(job).disks}
        for volume in spec.volumes:
            if snapshot := sources[volume.device_name]:
                path = first_path.setdefault(snapshot, volume.mount_path)
                for script in (runnable.script for runnable in spec.runnables):
                    script.text = script.text.replace(volume.mount_path, path)


@mutant("size-checked-against-source", caught_by="GS-041")
class AppliesBootDiskRule(Disks):
    """Holds a data disk to the boot disk's rule, that it is no smaller than its source."""

    def new_disk(self, zone: str, attached_disk: Message) -> Disk:
        disk = super().new_disk(zone, attached_disk)
        if 0 < attached_disk.new_disk.size_gb < disk.size_gb and disk.source:
            raise ProvisioningError("BAD_REQUEST", "The disk is smaller than its source.")
        return disk


@mutant("missing-snapshot-blank", caught_by="GS-042")
class SubstitutesBlankDisk(Disks):
    """Attaches a blank disk when it cannot find the source."""

    def disk_content(self, zone: str, attached_disk: Message) -> Content | None:
        try:
            return super().disk_content(zone, attached_disk)
        except ProvisioningError:
            return Content()


@mutant("boot-snapshot-dropped", caught_by="GS-042")
class DropsBootSnapshot(JobRpcs):
    """Boots its usual image when a job asks for a snapshot."""

    def validate(self, request: Message) -> None:
        instance_policy(request.job).boot_disk.ClearField("snapshot")
        super().validate(request)
