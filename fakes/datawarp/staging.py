"""Copies files between buffers and the rest of the workspace."""

import os
import re
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from mountproof.fakes.core.files import make_folder
from mountproof.fakes.datawarp.directives import Transfer
from mountproof.fakes.datawarp.errors import DataWarpError, UnsupportedError

MAX_STAGED_BYTES = 2**30
MAX_STAGED_FILES = 20_000
MAX_LIST_BYTES = 4 * 2**20
BUFFER_PATH = re.compile(r"\$\{?(DW_[^/}]+)\}?(?:/+(.*))?")

Place = tuple[Path, Path]
"""A path, and the directory that it must not leave."""


class Stager:
    """One `data_in` or `data_out`. `buffers` maps the job's variables to their directories."""

    def __init__(
        self, workspace: Path, own: Path, buffers: Mapping[str, Path], *, inward: bool
    ) -> None:
        self._workspace = workspace.resolve()
        self._own = own.resolve()
        self._buffers = buffers
        self._inward = inward
        self._bytes = self._files = 0

    def run(self, transfer: Transfer) -> None:
        try:
            if transfer.type == "list":
                self._copy_listed(transfer)
            else:
                self._copy(transfer)
        except OSError as error:
            cause = error.strerror or error
            raise DataWarpError(f"cannot stage {transfer.source}: {cause}") from None
        except RecursionError:
            raise DataWarpError(f"cannot stage {transfer.source}: nested too deeply") from None

    def _copy(self, transfer: Transfer) -> None:
        source = self._locate(transfer.source, in_buffer=not self._inward)
        target, fence = self._locate(transfer.destination, in_buffer=self._inward)
        origin = self._confine(source)
        if stat.S_ISDIR(origin.stat().st_mode) != (transfer.type == "directory"):
            raise DataWarpError(f"cannot stage {transfer.source}: it is not a {transfer.type}")
        if transfer.type == "file" and (transfer.destination.endswith("/") or target.is_dir()):
            target /= source[0].name
        self._copy_entry(origin, (target, fence))

    def _copy_listed(self, transfer: Transfer) -> None:
        """The source, outside the buffer, names one source and one destination on each line."""
        listing = self._confine(self._locate(transfer.source, in_buffer=False))
        if not listing.is_file() or listing.stat().st_size > MAX_LIST_BYTES:
            raise DataWarpError(f"{transfer.source} is not a list file of at most 4 MiB")
        text = listing.read_text(encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(text.splitlines(), 1):
            if len(words := line.split()) == 2:
                self._copy(Transfer(words[0], words[1], "file"))
            elif words:
                raise DataWarpError(f"{transfer.source}:{number}: expected SOURCE DESTINATION")

    def _copy_entry(self, source: Path, place: Place) -> None:
        status = source.lstat()
        self._count(status.st_size)
        if stat.S_ISLNK(status.st_mode):
            place[0].unlink(missing_ok=True)
            place[0].symlink_to(source.readlink())
            return
        target = self._confine(place)
        if stat.S_ISDIR(status.st_mode):
            make_folder(target)
            for child in sorted(source.iterdir()):
                self._copy_entry(self._refuse_own(child, source), (target / child.name, place[1]))
        elif stat.S_ISREG(status.st_mode):
            make_folder(target.parent)
            target.unlink(missing_ok=True)
            shutil.copyfile(source, target)
            target.chmod(status.st_mode & 0o111 | 0o666)
        else:
            raise DataWarpError(f"cannot stage {source}: it is not a regular file")

    def _count(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > MAX_STAGED_FILES or self._bytes > MAX_STAGED_BYTES:
            raise UnsupportedError(f"the fake stages at most {MAX_STAGED_FILES:,} files and 1 GiB")

    def _locate(self, text: str, *, in_buffer: bool) -> Place:
        if "\0" in text:
            raise DataWarpError("a path holds a NUL character")
        if not in_buffer:
            if not text.startswith("/"):
                raise DataWarpError(f"{text} is not an absolute path")
            return Path(text), self._workspace
        match = BUFFER_PATH.fullmatch(text)
        if not match or match[1] not in self._buffers:
            raise DataWarpError(f"{text} is not in one of the job's buffers")
        buffer = self._buffers[match[1]]
        return buffer / (match[2] or ""), self._own / "buffers" / buffer.parent.name / buffer.name

    def _confine(self, place: Place) -> Path:
        path, fence = place
        real = Path(os.path.realpath(path))
        among_ours = fence == self._workspace and real.is_relative_to(self._own)
        if among_ours or not real.is_relative_to(fence):
            where = "the workspace's own files" if fence == self._workspace else "the buffer"
            raise DataWarpError(f"{path} is outside {where}")
        return real

    def _refuse_own(self, child: Path, parent: Path) -> Path:
        """Staging the whole workspace in would copy the buffer into itself."""
        if child == self._own:
            raise DataWarpError(f"cannot stage {parent}: it holds the buffers themselves")
        return child
