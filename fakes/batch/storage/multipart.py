"""MIME multipart bodies, read as they arrive. Clients end their lines in CRLF or in LF alone."""

import re
from collections.abc import Callable
from email.message import Message

from mountproof.fakes.batch.storage.errors import check_size, invalid

MAX_HEAD_BYTES = 16_384

Sink = Callable[[bytes], object]
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")


def headers_in(head: bytes) -> dict[str, str]:
    lines = (line.decode(errors="replace").partition(":") for line in head.splitlines())
    return {name.strip().lower(): value.strip() for name, colon, value in lines if colon}


def split_head(message: bytes) -> tuple[bytes, bytes]:
    head, *body = _BLANK_LINE.split(message, maxsplit=1)
    return head, b"".join(body)


class Parts:
    """Calls `open_part` with each part's headers, and what that returns with the part's bytes."""

    def __init__(self, content_type: str, open_part: Callable[[dict[str, str]], Sink]) -> None:
        header = Message()
        header["Content-Type"] = content_type
        # gsutil puts its boundary in single quotes.
        if not (boundary := (header.get_boundary() or "").strip("'")):
            raise invalid("A multipart request needs a boundary in its Content-Type.")
        self._delimiter = b"\n--" + boundary.encode(errors="replace")
        self._line = re.compile(re.escape(self._delimiter) + rb"(--|(?=\r?\n))")
        self._open_part = open_part
        self._pending, self._line_end = b"\n", b""
        self._sink: Sink = len
        self._step: Callable[[], bool] | None = self._read_body

    def write(self, data: bytes) -> None:
        if self._step:
            self._pending += data
        while self._step and self._step():
            pass

    def close(self) -> None:
        if self._step:
            raise invalid("The multipart body ends before its closing boundary.")

    def _read_body(self) -> bool:
        pending = self._pending
        if not (line := self._line.search(pending)):
            # The rest may be the start of a boundary's line.
            safe = max(len(pending) - len(self._delimiter) - 3, 0)
            self._sink(pending[:safe])
            self._pending = pending[safe:]
            return False
        self._sink(pending[: line.start()].removesuffix(self._line_end))
        self._pending = pending[line.end() :]
        self._step = None if line[1] else self._read_head
        return True

    def _read_head(self) -> bool:
        if not (blank := _BLANK_LINE.search(self._pending)):
            check_size(len(self._pending), MAX_HEAD_BYTES)
            return False
        # Where lines end in LF alone, a CR before the next boundary is data.
        self._line_end = b"\r" if blank[0].endswith(b"\r\n") else b""
        self._sink = self._open_part(headers_in(self._pending[: blank.start()]))
        self._pending, self._step = self._pending[blank.end() :], self._read_body
        return True
