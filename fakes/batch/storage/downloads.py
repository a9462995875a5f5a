"""An object's bytes, whole or in part."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from email.utils import format_datetime

from mountproof.fakes.batch.api.http import Reply
from mountproof.fakes.batch.storage.buckets import StoredObject
from mountproof.fakes.batch.storage.calls import StorageCall
from mountproof.fakes.batch.storage.content import CHUNK_BYTES, Content
from mountproof.fakes.batch.storage.resources import DEFAULT_TYPE, HEADERS, etag


def download(call: StorageCall, stored: StoredObject) -> Reply:
    headers, content = _headers(stored), stored.content
    kind = headers.pop("Content-Type", DEFAULT_TYPE)
    if _is_transcoded(call, headers):
        del headers["Content-Encoding"]
        headers["X-GUploader-Response-Body-Transformations"] = "gunzipped"
        return Reply(200, b"", kind, headers, _gunzipped(content))
    status, span = 200, _requested(call.header("range"), content.size)
    if span is None:
        span = range(content.size)
    elif span:
        status = 206
        headers["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{content.size}"
    else:
        refusal = b"Request range not satisfiable"
        return Reply(416, refusal, "text/plain", {"Content-Range": f"bytes */{content.size}"})
    headers["Content-Length"] = str(len(span))
    return Reply(status, b"", kind, headers, content.chunks(span.start, span.stop))


def _headers(stored: StoredObject) -> dict[str, str]:
    settings, content = stored.settings, stored.content
    md5 = "" if stored.components else f",md5={content.md5}"
    return {
        **{header: settings[name] for name, header in HEADERS.items() if name in settings},
        "ETag": etag(stored.generation, stored.metageneration),
        "Last-Modified": format_datetime(stored.created, usegmt=True),
        "X-Goog-Generation": str(stored.generation),
        "X-Goog-Metageneration": str(stored.metageneration),
        "X-Goog-Hash": f"crc32c={content.crc32c}{md5}",
        "X-Goog-Storage-Class": settings.get("storageClass", "STANDARD"),
        "X-Goog-Stored-Content-Encoding": settings.get("contentEncoding", "identity"),
        "X-Goog-Stored-Content-Length": str(content.size),
    }


def _is_transcoded(call: StorageCall, headers: dict[str, str]) -> bool:
    return (
        headers.get("Content-Encoding") == "gzip"
        and "gzip" not in call.header("accept-encoding")
        and "no-transform" not in headers.get("Cache-Control", "")
    )


def _gunzipped(content: Content) -> Iterator[bytes]:
    """It ends where the object stops being gzip."""
    with (
        content.open() as packed,
        gzip.open(packed) as file,
        suppress(gzip.BadGzipFile, EOFError, zlib.error),
    ):
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _requested(header: str, size: int) -> range | None:
    """None for the whole object: HTTP has a server ignore a range that it cannot read."""
    match = re.fullmatch(r"bytes=([0-9]{0,19})-([0-9]{0,19})", header)
    first, last = match.groups() if match else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last and size else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last or size) + 1, size))
