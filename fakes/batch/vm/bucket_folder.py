"""A bucket as a folder on a VM: brought up to date before a runnable, and written back after it.

Scripts own the folder, so no link in it is ever followed: one could lead to the host's files.
"""

import os
import secrets
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from mountproof.fakes.batch.config import is_plain_path
from mountproof.fakes.batch.storage.buckets import Bucket, StoredObject
from mountproof.fakes.batch.storage.content import CHUNK_BYTES, MAX_OBJECT_BYTES, Content
from mountproof.fakes.batch.vm.ext4 import ToolError

# A file system's clock moves in ticks, and two writes within one leave the same times.
_TICK_NANOSECONDS = 20_000_000


@dataclass
class _Seen:
    """A file or folder when it last agreed with the bucket."""

    stored: StoredObject | None
    """A folder that only its contents imply has none."""
    status: os.stat_result | None = None
    at: int = 0

    def is_untouched(self, status: os.stat_result) -> bool:
        is_settled = status.st_ctime_ns + _TICK_NANOSECONDS < self.at
        return is_settled and self.is_unwritten(status)

    def is_unwritten(self, status: os.stat_result) -> bool:
        return self.status is not None and _marks(status) == _marks(self.status)


def _marks(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class BucketFolder:
    """Paths are relative to the folder, and a subfolder's ends in a slash, as its object's does."""

    def __init__(self, bucket: Bucket, prefix: str, folder: Path) -> None:
        self._bucket, self._prefix = bucket, prefix
        self._seen: dict[str, _Seen] = {}
        self._lock = threading.Lock()
        # Opened before any script has run, since a script may put a link in the folder's place.
        self._descriptor = os.open(folder, os.O_DIRECTORY)
        self.refresh()

    def refresh(self) -> None:
        """Bring in what others have done to the bucket, but for files that changed here too."""
        with self._lock:
            found = self._bucket.below(self._prefix).items()
            objects = {name.removeprefix(self._prefix): each for name, each in found}
            for path, seen in sorted(self._seen.items(), reverse=True):
                if seen.stored and self._name(path) not in self._bucket.objects:
                    self._remove(path)
            for path, stored in sorted(objects.items()):
                known = self._seen[path].stored if path in self._seen else None
                is_current = known is not None and known.generation == stored.generation
                if not is_current and is_plain_path(path.removesuffix("/")):
                    # A bucket can hold both `a` and `a/b`, and a folder cannot.
                    with suppress(NotADirectoryError, PermissionError, FileNotFoundError):
                        self._fetch(path, stored)

    def write_back(self) -> None:
        with self._lock:
            gone = set(self._seen)
            for folder, _, names, descriptor in os.fwalk(dir_fd=self._descriptor):
                path = f"{folder}/"[2:]
                gone.discard(path)
                if path and path not in self._seen:
                    self._seen[path] = _Seen(self._put(path, self._bucket.store.spool.save([])))
                gone -= {path + name for name in names if self._send(path, name, descriptor)}
            for path in gone:
                self._delete(path)

    def close(self) -> None:
        os.close(self._descriptor)

    def _name(self, path: str) -> str:
        return self._prefix + os.fsencode(path).decode(errors="replace")

    def _put(self, path: str, content: Content) -> StoredObject:
        return self._bucket.put(self._name(path), content, {})

    def _delete(self, path: str) -> None:
        """An object that somebody else has written since stays."""
        known, current = self._seen.pop(path).stored, self._bucket.objects.get(self._name(path))
        if known and current and known.generation == current.generation:
            self._bucket.objects.pop(current.name, None)

    def _send(self, folder: str, name: str, parent: int) -> bool:
        """Store a file if it has changed. Returns whether it is a regular file."""
        try:
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        except OSError as error:
            return isinstance(error, PermissionError)
        with os.fdopen(descriptor, "rb") as file:
            now, status = time.time_ns(), os.fstat(descriptor)
            seen = self._seen.get(folder + name, _Seen(None))
            if stat.S_ISREG(status.st_mode) and not seen.is_untouched(status):
                content, stored = self._read(name, file, status.st_size), seen.stored
                if not (stored and seen.is_unwritten(status) and stored.content.md5 == content.md5):
                    stored = self._put(folder + name, content)
                self._seen[folder + name] = _Seen(stored, status, now)
        return stat.S_ISREG(status.st_mode)

    def _read(self, name: str, file: BinaryIO, size: int) -> Content:
        if size > MAX_OBJECT_BYTES:
            raise ToolError(f"{name} is over the limit of {MAX_OBJECT_BYTES} bytes")
        sizes = (min(size - at, CHUNK_BYTES) for at in range(0, size, CHUNK_BYTES))
        return self._bucket.store.spool.save(map(file.read, sizes))

    def _fetch(self, path: str, stored: StoredObject) -> None:
        with self._parent(path, create=True) as (parent, name):
            if not name:
                self._seen[path] = _Seen(stored)
            elif self._is_replaceable(path, parent, name):
                status = self._write(parent, name, stored.content)
                self._seen[path] = _Seen(stored, status, time.time_ns())

    def _write(self, parent: int, name: str, content: Content) -> os.stat_result:
        """A runnable in the background never sees half of the file."""
        draft = f".{secrets.token_hex(8)}"
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, dir_fd=parent)
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(content.chunks())
            file.flush()
            self._inherit(descriptor, 0o777 if b"#!" in content.chunks(0, 2) else 0o666)
            os.rename(draft, name, src_dir_fd=parent, dst_dir_fd=parent)
            return os.fstat(descriptor)

    def _remove(self, path: str) -> None:
        with suppress(OSError), self._parent(path) as (parent, name):
            if name and self._is_replaceable(path, parent, name):
                os.unlink(name, dir_fd=parent)
        if path.endswith("/"):
            self._seen[path] = _Seen(None)
        else:
            del self._seen[path]
        self._prune(path[: path.rfind("/") + 1])

    def _prune(self, folder: str) -> None:
        """Remove a folder, and those above it, while nothing implies them."""
        with suppress(OSError):
            while folder in self._seen and self._name(folder) not in self._bucket.objects:
                with self._parent(folder[:-1]) as (parent, name):
                    os.rmdir(name, dir_fd=parent)
                del self._seen[folder]
                folder = folder[: -len(name) - 1]

    def _is_replaceable(self, path: str, parent: int, name: str) -> bool:
        try:
            status = os.stat(name, dir_fd=parent, follow_symlinks=False)
        except FileNotFoundError:
            return True
        return path in self._seen and self._seen[path].is_unwritten(status)

    @contextmanager
    def _parent(self, path: str, create: bool = False) -> Iterator[tuple[int, str]]:
        """The folder that holds a path, and the path's last part."""
        *folders, last = path.split("/")
        parent, reached = self._descriptor, ""
        with ExitStack() as stack:
            for name in folders:
                is_new = create and _make_folder(name, parent)
                parent = os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
                stack.callback(os.close, parent)
                reached += f"{name}/"
                if is_new:
                    self._inherit(parent, 0o777)
                    self._seen.setdefault(reached, _Seen(None))
            yield parent, last

    def _inherit(self, descriptor: int, most: int) -> None:
        """Everything in a mount has the same owner and access."""
        mount = os.fstat(self._descriptor)
        os.fchmod(descriptor, mount.st_mode & most)
        if os.fstat(descriptor).st_uid != mount.st_uid:
            os.fchown(descriptor, mount.st_uid, mount.st_gid)


def _make_folder(name: str, parent: int) -> bool:
    try:
        os.mkdir(name, dir_fd=parent)
    except FileExistsError:
        return False
    return True
