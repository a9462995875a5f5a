"""The files behind a world's VMs: disk images, and roots with the volumes in place."""

import itertools
import threading
from pathlib import Path

from mountproof.fakes.batch.config import Content
from mountproof.fakes.batch.storage.buckets import Bucket
from mountproof.fakes.batch.vm import ext4
from mountproof.fakes.batch.vm.bucket_folder import BucketFolder
from mountproof.fakes.batch.vm.records import HOSTS_FILE, Mount, Script, Vm
from mountproof.fakes.batch.vm.sandbox import NOTES, SCRIPTS, Sandbox, make_folders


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
        self, folder: Path, vm: Vm, sandbox: Sandbox, images: Images, notes: Bucket
    ) -> None:
        self._folder, self._images = folder, images
        self._serials = itertools.count()
        self._mounts = [(mount.path, mount.read_only) for mount in vm.mounts]
        self.buckets: list[BucketFolder] = []
        folder.mkdir()
        self._root = sandbox.new_root(folder / "root")
        try:
            self.buckets.append(BucketFolder(notes, "", make_folders(self._root.path, NOTES)))
            for mount in sorted(vm.mounts, key=lambda mount: mount.path):
                self._mount(mount)
        except Exception:
            self.close()
            raise

    def orders(self, script: Script) -> bytes:
        """Put a script on the VM, and tell the launcher how to run it."""
        command = script.path or f"{SCRIPTS}/script-{next(self._serials)}"
        if not script.path:
            self._write(command, script.text)
        if script.hosts and not Path(f"{self._root.path}{HOSTS_FILE}").exists():
            self._write(HOSTS_FILE, "".join(f"{host}\n" for host in script.hosts))
        return self._root.orders(command, script.environment, self._mounts)

    def close(self) -> None:
        while self.buckets:
            self.buckets.pop().close()

    def _write(self, inside: str, text: str) -> None:
        path = Path(f"{self._root.path}{inside}")
        path.write_bytes(text.encode())
        path.chmod(0o755)

    def _mount(self, mount: Mount) -> None:
        folder = make_folders(self._root.path, mount.path)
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
