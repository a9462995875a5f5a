"""NFS exports. Each is one folder that all VMs of a world mount, so they see each other's writes.

Scripts own that folder, so no link in it is ever followed: one could lead to the host's files.
"""

import os
import stat
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from mountproof.fakes.batch.config import ExportConfig
from mountproof.fakes.batch.containers.binds import clean
from mountproof.fakes.core.files import make_folder


class NfsError(Exception):
    """In the words of `mount.nfs`."""


class Export:
    def __init__(self, name: str, config: ExportConfig) -> None:
        self.name, self.read_only, self._first_files = name, config.read_only, config.files
        self._folder: Path | None = None
        self._lock = threading.Lock()

    def folder_in(self, parent: Path) -> Path:
        """It is made when the first VM runs something, so scripted jobs cost nothing."""
        with self._lock:
            if self._folder is None:
                folder = Path(tempfile.mkdtemp(prefix="nfs-", dir=parent))
                folder.chmod(0o755)
                for name, text in self._first_files.items():
                    make_folder((folder / name).parent, 0o755)
                    (folder / name).write_bytes(text.encode())
                    (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)
                self._folder = folder
            return self._folder

    def has_folder(self, prefix: str) -> bool:
        if self._folder is None:
            return not prefix or any(name.startswith(prefix) for name in self._first_files)
        try:
            with open_folder(self._folder, prefix.split("/")[:-1]):
                return True
        except (OSError, ValueError):
            return False

    def files(self) -> dict[str, str]:
        if self._folder is None:
            return dict(self._first_files)
        files = {}
        with open_folder(self._folder, []) as top:
            for folder, _, names, parent in os.fwalk(dir_fd=top):
                for name in names:
                    with suppress(OSError):
                        files[f"{folder}/{name}"[2:]] = _read_regular_file(name, parent)
        return files


class Exports:
    def __init__(self) -> None:
        self.by_name: dict[str, Export] = {}

    def add(self, exports: Mapping[str, ExportConfig]) -> None:
        self.by_name |= {name: Export(name, config) for name, config in exports.items()}

    def find(self, server: str, remote_path: str) -> tuple[Export, str]:
        """The innermost export that holds a path, and the path's prefix in it."""
        asked, path = f"{server}:{remote_path}", PurePosixPath(clean(remote_path))
        if not any(name.startswith(f"{server}:/") for name in self.by_name):
            raise NfsError("Connection timed out")
        for top in (path, *path.parents):
            if export := self.by_name.get(f"{server}:{top}"):
                prefix = "".join(f"{part}/" for part in path.relative_to(top).parts)
                if export.has_folder(prefix):
                    return export, prefix
                reason = "reason given by server: No such file or directory"
                raise NfsError(f"mounting {asked} failed, {reason}")
        raise NfsError(f"access denied by server while mounting {asked}")


@contextmanager
def open_folder(top: Path, folders: list[str], create: bool = False) -> Iterator[int]:
    """The descriptor of a folder below `top`, reached through no link."""
    with ExitStack() as stack:
        parent = os.open(top, os.O_DIRECTORY)
        stack.callback(os.close, parent)
        for folder in folders:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(folder, dir_fd=parent)
                    os.chmod(folder, 0o777, dir_fd=parent)
            parent = os.open(folder, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
            stack.callback(os.close, parent)
        yield parent


def _read_regular_file(name: str, parent: int) -> str:
    descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    with os.fdopen(descriptor, "rb") as file:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(f"{name} is not a regular file")
        return file.read().decode(errors="replace")
