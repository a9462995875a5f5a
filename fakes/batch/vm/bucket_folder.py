"""A bucket as a folder on a VM: copied in when the VM starts, and back after each script."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mountproof.fakes.batch.config import is_plain_path
from mountproof.fakes.batch.storage.buckets import MAX_OBJECT_BYTES, Bucket
from mountproof.fakes.batch.vm.ext4 import ToolError, write_tree


class BucketFolder:
    def __init__(self, bucket: Bucket, prefix: str, folder: Path) -> None:
        self._bucket, self._prefix = bucket, prefix
        self._known: dict[str, bytes] = {}
        for name, data in sorted(bucket.objects.copy().items()):
            if name.startswith(prefix) and is_plain_path(path := name.removeprefix(prefix)):
                # A bucket can hold both `a` and `a/b`, and a folder cannot.
                with suppress(FileExistsError, NotADirectoryError):
                    write_tree(folder, {path: data})
                    self._known[path] = data
        # Opened before any script has run, since a script may put a link in the folder's place.
        self._descriptor = os.open(folder, os.O_DIRECTORY)

    def write_back(self) -> None:
        found = dict(self._files())
        for path in self._known.keys() - found.keys():
            self._bucket.objects.pop(self._prefix + path, None)
        for path, data in found.items():
            if self._known.get(path) != data:
                self._bucket.objects[self._prefix + path] = data
        self._known = found

    def close(self) -> None:
        os.close(self._descriptor)

    def _files(self) -> Iterator[tuple[str, bytes]]:
        """Regular files only: following a script's link would read the host's files."""
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        for folder, _, names, descriptor in os.fwalk(dir_fd=self._descriptor):
            for name in names:
                with (
                    suppress(OSError),
                    os.fdopen(os.open(name, flags, dir_fd=descriptor), "rb") as file,
                ):
                    status = os.fstat(file.fileno())
                    if not stat.S_ISREG(status.st_mode):
                        continue
                    if status.st_size > MAX_OBJECT_BYTES:
                        raise ToolError(f"{name} is over the limit of {MAX_OBJECT_BYTES} bytes")
                    path = os.fsencode(f"{folder}/{name}"[2:]).decode(errors="replace")
                    yield path, file.read(MAX_OBJECT_BYTES)
