"""The files behind a world's VMs: disk images, and roots with the volumes in place."""

import itertools
import os
import threading
from contextlib import suppress
from pathlib import Path

from mountproof.fakes.batch.config import Content
from mountproof.fakes.batch.containers.binds import clean
from mountproof.fakes.batch.storage.buckets import Bucket
from mountproof.fakes.batch.vm import ext4
from mountproof.fakes.batch.vm.bucket_folder import BucketFolder
from mountproof.fakes.batch.vm.launcher import SYSTEM_FOLDERS
from mountproof.fakes.batch.vm.nfs import open_folder
from mountproof.fakes.batch.vm.orders import Endpoint, Orders
from mountproof.fakes.batch.vm.records import Mount, Vm
from mountproof.fakes.batch.vm.sandbox import NOTES, Sandbox, make_folders

_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK


class Images:
    """One image for each snapshot, image and blank size, made when a disk first needs it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._made: dict[str, Path] = {}
        self._lock = threading.Lock()

    def of(self, content: Content) -> Path:
        key = content.model_dump_json()
        with self._lock:
            if key not in self._made:
                image = self._folder / f"source-{len(self._made)}.img"
                ext4.make_image(image, content)
                self._made[key] = image
            return self._made[key]


class VmFiles:
    def __init__(
        self,
        folder: Path,
        vm: Vm,
        sandbox: Sandbox,
        images: Images,
        notes: Bucket,
        endpoint: Endpoint,
    ) -> None:
        self._folder, self._vm, self._images = folder, vm, images
        self._serials = itertools.count()
        self.buckets: list[BucketFolder] = []
        folder.mkdir()
        self._root = sandbox.new_root(folder / "root")
        self._exports = {it: it.export.folder_in(folder.parent) for it in vm.mounts if it.export}
        self.orders = Orders(self._root, vm.mounts, self._exports, endpoint)
        try:
            self.buckets.append(BucketFolder(notes, "", make_folders(self._root.path, NOTES)))
            for mount in sorted(vm.mounts, key=lambda mount: mount.path):
                self._mount(mount)
        except Exception:
            self.close()
            raise

    def append(self, path: str, text: str) -> None:
        """Through no link, since a script's link could lead to the host's files."""
        path = clean(path)
        holders = [it for it in self._vm.mounts if path.startswith(f"{it.path}/")]
        if path.split("/")[1] in SYSTEM_FOLDERS or any(it.read_only for it in holders):
            return
        top, inside = self._root.path, path[1:]
        holder = max(holders, key=lambda mount: len(mount.path), default=None)
        if holder and holder.export:
            top, inside = self._exports[holder], holder.prefix + path[len(holder.path) + 1 :]
        *folders, name = inside.split("/")
        with (
            suppress(OSError, ValueError),
            open_folder(top, folders, create=True) as parent,
            os.fdopen(os.open(name, _APPEND, 0o644, dir_fd=parent), "ab") as file,
        ):
            file.write(text.encode())

    def close(self) -> None:
        while self.buckets:
            self.buckets.pop().close()

    def _mount(self, mount: Mount) -> None:
        folder = make_folders(self._root.path, mount.path)
        if mount.export and self._root.user is not None:
            raise ext4.ToolError("NFS volumes need user namespaces, which are not allowed here")
        if mount.disk and mount.disk.content:
            disk = source = self._images.of(mount.disk.content)
            # Only a replay writes to the image, and a clone costs more than all the rest.
            if mount.disk.content.unflushed and mount.replays_journal:
                disk = self._folder / f"disk-{next(self._serials)}.img"
                ext4.clone(source, disk)
                ext4.replay_journal(disk)
            ext4.extract(disk, folder)
        elif mount.bucket:
            self.buckets.append(BucketFolder(mount.bucket, mount.prefix, folder))
        self._root.hand_over(folder, writable=not mount.read_only)
