"""Where a job's volumes are mounted on a VM, and which of them fail to mount."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.storage.buckets import Bucket
from mountproof.fakes.batch.vm.gcsfuse import Gcsfuse
from mountproof.fakes.batch.vm.nfs import Exports, NfsError
from mountproof.fakes.batch.vm.records import Disk, Mount, Vm
from mountproof.fakes.core.faults import Faults
from mountproof.fakes.core.journal import Journal

_WRITABLE_ON_COS = ("/mnt/disks/", "/home/", "/tmp/", "/var/")
_BAD_OPTION = "wrong fs type, bad option, bad superblock on /dev/sdb."


def mount_options(volume: Message) -> list[str]:
    """Options reach `mount` joined by commas, so one entry may hold several."""
    return [option.strip() for entry in volume.mount_options for option in entry.split(",")]


def _is_no_option(option: str) -> bool:
    """We keep no list of options, but all are in lower case. `X-` is for user space."""
    name = option.partition("=")[0]
    return name != name.lower() and not name.lower().startswith("x-")


@dataclass
class Mounter:
    buckets: dict[str, Bucket]
    exports: Exports
    faults: Faults
    journal: Journal

    def mount_volumes(self, vm: Vm, job_id: str, spec: Message, policy: Message) -> None:
        volumes = self.volumes(spec, policy)
        if volumes and (fault := self.faults.take("mount", {"job": job_id})):
            vm.mount_error = fault.message or f"mount: {self.mount_path(volumes[0])}: failed."
        for volume in volumes:
            mount = self._new_mount(vm, volume)
            vm.mounts.append(mount)
            vm.mount_error = (
                vm.mount_error
                or self._boot_disk_error(spec, policy, mount.path)
                or self.mount_error(vm, volume)
            )

    def volumes(self, spec: Message, policy: Message) -> list[Message]:
        return list(spec.volumes)

    def mount_path(self, volume: Message) -> str:
        path: str = volume.mount_path or f"/mnt/disks/{volume.device_name}"
        return posixpath.normpath("/" + path.lstrip("/"))

    def is_read_only(self, volume: Message) -> bool:
        is_bucket = volume.HasField("gcs")
        options = Gcsfuse(volume.mount_options).options if is_bucket else mount_options(volume)
        words = [word for option in options for word in option.split()]
        return [word for word in words if word in ("ro", "rw")][-1:] == ["ro"]

    def replays_journal(self, volume: Message) -> bool:
        return {"noload", "norecovery"}.isdisjoint(mount_options(volume))

    def mount_error(self, vm: Vm, volume: Message) -> str | None:
        if volume.HasField("gcs"):
            return self._bucket_error(volume)
        if volume.HasField("nfs"):
            return self._nfs_error(volume)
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
        name, gcsfuse = volume.gcs.remote_path.partition("/")[0], Gcsfuse(volume.mount_options)
        if gcsfuse.error:
            return f"gcsfuse: {gcsfuse.error}"
        if (bucket := self.buckets.get(name)) is None:
            return f"gcsfuse: cannot mount {name}: bucket doesn't exist"
        if bucket.requester_pays and not gcsfuse.flags["billing-project"]:
            return f"gcsfuse: {name} is a requester pays bucket but no user project provided."
        return None

    def _nfs_error(self, volume: Message) -> str | None:
        if not self.exports.by_name:
            # The server may well exist for the client's user, so its client is not to blame.
            self.journal.record_gap("NFS volume", "the world has no `nfs` exports")
        if any(map(_is_no_option, mount_options(volume))):
            return "mount.nfs: an incorrect mount option was specified"
        try:
            self.exports.find(volume.nfs.server, volume.nfs.remote_path)
        except NfsError as error:
            return f"mount.nfs: {error}"
        return None

    def _boot_disk_error(self, spec: Message, policy: Message, path: str) -> str | None:
        """Container-Optimized OS, the default for containers, has a read-only root."""
        image = policy.boot_disk.image
        has_scripts = any(runnable.HasField("script") for runnable in spec.runnables)
        is_cos = "batch-cos" in image if image else not has_scripts
        if is_cos and not path.startswith(_WRITABLE_ON_COS):
            return f"mkdir: cannot create directory '{path}': Read-only file system"
        return None

    def _new_mount(self, vm: Vm, volume: Message) -> Mount:
        disk = vm.disks.get(volume.device_name)
        mount = Mount(
            self.mount_path(volume),
            mount_options(volume),
            self._mounts_read_only(disk, volume),
            disk,
            self.replays_journal(volume),
        )
        if volume.HasField("gcs"):
            name, _, folder = volume.gcs.remote_path.partition("/")
            gcsfuse = Gcsfuse(volume.mount_options)
            mount.bucket = self.buckets.get(name)
            mount.prefix = _prefix(gcsfuse.flags["only-dir"] or folder)
            mount.owner, mount.group = gcsfuse.writers()
        elif volume.HasField("nfs"):
            with suppress(NfsError):
                nfs = volume.nfs
                mount.export, mount.prefix = self.exports.find(nfs.server, nfs.remote_path)
                mount.read_only |= mount.export.read_only
        return mount


def _prefix(folder: str) -> str:
    inside = posixpath.normpath("/" + folder).lstrip("/")
    return inside and f"{inside}/"
