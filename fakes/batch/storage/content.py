"""The bytes of objects. All but the smallest are in files, which go when nothing refers to them."""

import base64
import hashlib
import io
import secrets
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import google_crc32c

from mountproof.fakes.batch.storage.errors import check_size
from mountproof.fakes.core.files import remove_tree

MAX_OBJECT_BYTES = 1 << 30
CHUNK_BYTES = 256 << 10
# No more than the object's record takes anyway.
_MAX_BYTES_IN_MEMORY = 1024


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        weakref.finalize(self, _unlink, path)

    def append(self, data: bytes) -> None:
        # Not kept open, since a client may abandon any number of uploads.
        with self.path.open("ab") as file:
            file.write(data)


def _unlink(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@dataclass(frozen=True, slots=True)
class Content:
    """It never changes, so copies of an object share it, and a download outlives a deletion."""

    source: bytes | _File
    size: int
    md5: str
    crc32c: str

    def open(self) -> BinaryIO:
        source = self.source
        return io.BytesIO(source) if isinstance(source, bytes) else source.path.open("rb")

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        left = (self.size if end is None else end) - start
        with self.open() as file:
            file.seek(start)
            while chunk := file.read(min(left, CHUNK_BYTES)):
                left -= len(chunk)
                yield chunk


class Spool:
    """A private folder, made when the first large object arrives."""

    def __init__(self, parent: Path | None = None) -> None:
        self._parent = parent
        self._folder: Path | None = None
        self._lock = threading.Lock()

    def new_file(self) -> _File:
        with self._lock:
            if self._folder is None:
                self._folder = Path(tempfile.mkdtemp(prefix="mountproof-", dir=self._parent))
                weakref.finalize(self, remove_tree, self._folder)
            return _File(self._folder / secrets.token_hex(8))

    def save(self, chunks: Iterable[bytes]) -> Content:
        writer = Writer(self)
        for chunk in chunks:
            writer.write(chunk)
        return writer.content()

    def close(self) -> None:
        if self._folder:
            remove_tree(self._folder)


class Writer:
    def __init__(self, spool: Spool) -> None:
        self.size = 0
        self._spool = spool
        self._source: bytes | _File = b""
        self._md5 = hashlib.md5(usedforsecurity=False)
        self._crc32c = 0

    def write(self, data: bytes) -> None:
        check_size(self.size + len(data), MAX_OBJECT_BYTES)
        if not isinstance(self._source, bytes):
            self._source.append(data)
        elif self.size + len(data) <= _MAX_BYTES_IN_MEMORY:
            self._source += data
        else:
            file = self._spool.new_file()
            file.append(self._source + data)
            self._source = file
        self.size += len(data)
        self._md5.update(data)
        self._crc32c = google_crc32c.extend(self._crc32c, data)

    def content(self) -> Content:
        md5, crc32c = map(base64.b64encode, (self._md5.digest(), self._crc32c.to_bytes(4)))
        return Content(self._source, self.size, md5.decode(), crc32c.decode())
