"""The three kinds of upload. Each is refused as soon as the cause is known."""

import re
import secrets
from dataclasses import dataclass, field

from mountproof.fakes.batch.api.http import Reply, json_reply
from mountproof.fakes.batch.storage.buckets import Json
from mountproof.fakes.batch.storage.calls import MAX_JSON_BYTES, Receiver, StorageCall, parse_json
from mountproof.fakes.batch.storage.content import MAX_OBJECT_BYTES, Writer
from mountproof.fakes.batch.storage.errors import StorageError, check_size, invalid, not_found
from mountproof.fakes.batch.storage.multipart import MAX_HEAD_BYTES, Parts, Sink
from mountproof.fakes.batch.storage.resources import (
    check_hashes,
    check_name,
    object_json,
    settings_in,
)

MIN_CHUNK_BYTES = 256 << 10
_CONTENT_RANGE = re.compile(r"bytes (?:\*|([0-9]{1,19})-(-1|[0-9]{1,19}|\*))/([0-9]{1,19}|\*)")


class _NewObject:
    def __init__(self, call: StorageCall, resource: Json, content_type: str) -> None:
        self._call, self._resource = call, resource
        self._name = check_name(call.text("name") or resource.get("name"))
        defaults = {"contentType": content_type, "contentEncoding": call.text("contentEncoding")}
        self._settings = settings_in(defaults | {k: v for k, v in resource.items() if v})
        self.writer = Writer(call.bucket().store.spool)

    def commit(self, last_call: StorageCall) -> Reply:
        bucket, content = self._call.bucket(), self.writer.content()
        check_hashes(content, self._resource, last_call.header("x-goog-hash"))
        self._call.check_preconditions(bucket.objects.get(self._name))
        stored = bucket.put(self._name, content, self._settings)
        return json_reply(object_json(self._call, bucket, stored))


class _Multipart:
    def __init__(self, call: StorageCall) -> None:
        check_size(call.length() - 2 * MAX_HEAD_BYTES, MAX_OBJECT_BYTES)
        self._call, self._count = call, 0
        self._resource = bytearray()
        self._new: _NewObject | None = None
        self.parts = Parts(call.header("content-type"), self._open_part)

    def _open_part(self, headers: dict[str, str]) -> Sink:
        self._count += 1
        if self._count == 1:
            return self._add_to_resource
        if self._count > 2:
            raise invalid("A multipart upload has two parts, and this has more.")
        resource = parse_json(bytes(self._resource))
        self._new = _NewObject(self._call, resource, headers.get("content-type", ""))
        return self._new.writer.write

    def _add_to_resource(self, data: bytes) -> None:
        check_size(len(self._resource) + len(data), MAX_JSON_BYTES)
        self._resource += data

    def finish(self) -> Reply:
        self.parts.close()
        if self._new is None:
            raise invalid(f"A multipart upload has two parts, and this has {self._count}.")
        return self._new.commit(self._call)


@dataclass
class _Session:
    new: _NewObject
    total: int | None
    ending: Reply | None = None
    """A session that has ended gives its last answer again, to a client that missed it."""

    def end(self, call: StorageCall) -> Reply:
        try:
            self.ending = self.new.commit(call)
        except StorageError as error:
            self.ending = error.reply()
        del self.new
        return self.ending


class _Chunk:
    """One request of a resumable upload."""

    def __init__(self, call: StorageCall, session: _Session) -> None:
        self._call, self._session, self._writer = call, session, session.new.writer
        first, last, total = _content_range(call.header("content-range"))
        self._first = self._at = int(first) if first else self._writer.size
        self._end = None if last == "*" else int(last) + 1 if last else self._first
        self._total = session.total if total == "*" else int(total)
        check_size(self._total or self._end or self._first + call.length(), MAX_OBJECT_BYTES)
        self._check_range()

    def _check_range(self) -> None:
        first, end, total, size = self._first, self._end, self._total, self._writer.size
        if first > size:
            message = (
                f"Invalid request. According to the Content-Range header, the upload offset is "
                f"{first} byte(s), which exceeds already uploaded size of {size} byte(s)."
            )
            raise StorageError(503, "backendError", message)
        if total is not None and (
            max(end or 0, size) > total or self._session.total not in (None, total)
        ):
            raise invalid(f"Invalid request. The upload does not have {total} byte(s) in all.")
        if end not in (None, first, total) and (end or 0) - first < MIN_CHUNK_BYTES:
            raise invalid(
                "Invalid request. The number of bytes uploaded is required to be equal or greater "
                f"than {MIN_CHUNK_BYTES}, except for the final request."
            )

    def write(self, data: bytes) -> None:
        start, self._at = self._at, self._at + len(data)
        if self._end is not None and self._at > self._end:
            raise self._wrong_length()
        # A client that timed out sends its chunk again, perhaps while the first is on its way.
        if self._session.ending is None:
            self._writer.write(data[self._writer.size - start :])

    def finish(self) -> Reply:
        if self._session.ending:
            return self._session.ending
        total, size = self._total, self._writer.size
        if total is None and self._end is None:  # `bytes N-*/*` is all the rest.
            total = self._at
        if self._at != (total if self._end is None else self._end):
            raise self._wrong_length()
        if total == size:
            return self._session.end(self._call)
        headers = {"Range": f"bytes=0-{size - 1}"} if size else {}
        if self._call.header("x-guploader-no-308") == "yes":
            return Reply(200, b"", "text/plain", headers | {"X-Http-Status-Code-Override": "308"})
        return Reply(308, b"", "text/plain", headers)

    def _wrong_length(self) -> StorageError:
        return invalid("Invalid request. The body's length does not match its Content-Range.")


def _content_range(header: str) -> tuple[str, ...]:
    """A request without one holds the whole object."""
    if not (match := _CONTENT_RANGE.fullmatch(header or "bytes 0-*/*")):
        raise invalid("Failed to parse Content-Range header.")
    return match.groups("")


@dataclass
class Uploads:
    secret: str
    """It begins each session's id, because a session's address needs no other credentials."""
    _sessions: dict[str, _Session] = field(default_factory=dict)

    def upload(self, call: StorageCall) -> Reply | Receiver:
        if call.text("upload_id"):
            return self.resume(call)
        call.bucket()
        kind = call.text("uploadType") or call.header("x-goog-upload-protocol") or "media"
        if kind == "resumable":
            check_size(call.length("x-upload-content-length"), MAX_OBJECT_BYTES)
            return call.with_json(lambda resource: self._begin(call, resource))
        if kind == "multipart":
            multipart = _Multipart(call)
            return Receiver(multipart.parts.write, multipart.finish)
        if kind != "media":
            raise invalid(f"Invalid value for uploadType: {kind!r}")
        check_size(call.length(), MAX_OBJECT_BYTES)
        new = _NewObject(call, {}, call.header("content-type"))
        return Receiver(new.writer.write, lambda: new.commit(call))

    def resume(self, call: StorageCall) -> Reply | Receiver:
        session = self._session(call)
        if session.ending:
            return session.ending
        chunk = _Chunk(call, session)
        return Receiver(chunk.write, chunk.finish)

    def cancel(self, call: StorageCall) -> Reply:
        session = self._session(call)
        if session.ending is None:
            session.ending = StorageError(499, "clientClosedRequest", "Cancelled").reply()
            del session.new
        return session.ending

    def _session(self, call: StorageCall) -> _Session:
        if (session := self._sessions.get(call.text("upload_id"))) is None:
            raise not_found("No such upload.")
        return session

    def _begin(self, call: StorageCall, resource: Json) -> Reply:
        new = _NewObject(call, resource, call.header("x-upload-content-type"))
        upload_id, request = f"{self.secret}-{secrets.token_hex(8)}", call.request
        self._sessions[upload_id] = _Session(new, call.length("x-upload-content-length") or None)
        url = f"{request.origin}{request.path}?{request.query}&upload_id={upload_id}"
        return Reply(200, b"", "text/plain", {"Location": url, "X-GUploader-UploadID": upload_id})
