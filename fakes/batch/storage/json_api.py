"""As much of Cloud Storage's JSON API as Batch clients use to stage files."""

import base64
import email
import hashlib
import json
import re
import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.api.http import Reply, Request, json_reply, too_large
from mountproof.fakes.batch.config import BatchConfig, BucketConfig
from mountproof.fakes.batch.storage.buckets import MAX_OBJECT_BYTES, Bucket, Upload, buckets_of
from mountproof.fakes.core.clock import Clock
from mountproof.fakes.core.journal import Journal

_ROUTE = re.compile(r"(/upload|/download)?/storage/v1/b(?:/([^/]+)(/o(?:/(.+))?)?)?")


def is_storage(path: str) -> bool:
    return _ROUTE.fullmatch(path) is not None


@dataclass
class Storage:
    buckets: dict[str, Bucket]
    clock: Clock
    journal: Journal

    def answer(self, request: Request) -> Reply:
        try:
            reply = self._route(request)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ApiError(Code.INVALID_ARGUMENT, f"Malformed request: {error!r}") from None
        self.journal.record("Storage", f"{request.method} {unquote(request.path)}")
        return reply

    def _route(self, request: Request) -> Reply:
        match = _ROUTE.fullmatch(request.path)
        assert match is not None
        service, bucket_name, objects, name = match.groups()
        if bucket_name is None:
            return self._buckets(request)
        if (bucket := self.buckets.get(bucket_name)) is None:
            raise ApiError(Code.NOT_FOUND, "The specified bucket does not exist.")
        if bucket.requester_pays and "userProject" not in request.parameters:
            message = "Bucket is a requester pays bucket but no user project provided."
            raise ApiError(Code.INVALID_ARGUMENT, message)
        if service == "/upload":
            return self._upload(request, bucket)
        if name and request.method in ("GET", "DELETE"):
            return self._object(request, bucket, unquote(name))
        if request.method == "GET":
            return self._list(request, bucket) if objects else json_reply(_bucket_json(bucket))
        self.journal.record_gap(f"Storage {request.method} {request.path}")
        raise ApiError(Code.UNIMPLEMENTED, "The fake does not implement this Storage call.")

    def _buckets(self, request: Request) -> Reply:
        buckets = self.buckets
        if request.method != "POST":
            return json_reply({"items": [_bucket_json(bucket) for bucket in buckets.values()]})
        name = json.loads(request.body)["name"]
        if name in buckets:
            raise ApiError(Code.ALREADY_EXISTS, "You already own this bucket.")
        buckets.update(buckets_of(BatchConfig(buckets={name: BucketConfig()})))
        self.journal.record("bucket created", name)
        return json_reply(_bucket_json(buckets[name]))

    def _object(self, request: Request, bucket: Bucket, name: str) -> Reply:
        if name not in bucket.objects:
            raise ApiError(Code.NOT_FOUND, f"No such object: {bucket.name}/{name}")
        if request.method == "DELETE":
            del bucket.objects[name]
            return Reply(204)
        if request.parameters.get("alt") != "media":
            return json_reply(self._object_json(bucket, name))
        data = bucket.objects[name]
        if not (span := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("range", ""))):
            return Reply(200, data, "application/octet-stream")
        start = int(span[1])
        if not (part := data[start : int(span[2] or len(data)) + 1]):
            return Reply(416, headers={"Content-Range": f"bytes */{len(data)}"})
        covered = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
        return Reply(206, part, "application/octet-stream", {"Content-Range": covered})

    def _list(self, request: Request, bucket: Bucket) -> Reply:
        prefix = request.parameters.get("prefix", "")
        delimiter = request.parameters.get("delimiter")
        items, folders = [], set()
        for name in sorted(name for name in bucket.objects if name.startswith(prefix)):
            if delimiter and (end := name.find(delimiter, len(prefix))) >= 0:
                folders.add(name[: end + len(delimiter)])
            else:
                items.append(self._object_json(bucket, name))
        return json_reply({"kind": "storage#objects", "items": items, "prefixes": sorted(folders)})

    def _upload(self, request: Request, bucket: Bucket) -> Reply:
        parameters = request.parameters
        if "upload_id" in parameters:
            return self._resume(request, bucket, parameters["upload_id"])
        if parameters["uploadType"] == "media":
            return self._store(bucket, parameters["name"], request.body)
        if parameters["uploadType"] == "multipart":
            metadata, data = _parts(request)
            return self._store(bucket, parameters.get("name") or json.loads(metadata)["name"], data)
        upload_id = secrets.token_hex(8)
        bucket.uploads[upload_id] = Upload(
            parameters.get("name") or json.loads(request.body)["name"]
        )
        url = f"https://storage.googleapis.com{request.path}?{request.query}&upload_id={upload_id}"
        return Reply(200, headers={"Location": url})

    def _resume(self, request: Request, bucket: Bucket, upload_id: str) -> Reply:
        upload = bucket.uploads[upload_id]
        span, _, total = request.headers.get("content-range", "/0").rpartition("/")
        # A client that timed out sends its chunk again.
        first = re.match(r"bytes (\d+)-", span)
        data = request.body[max(0, len(upload.data) - int(first[1])) if first else 0 :]
        if len(upload.data) + len(data) > MAX_OBJECT_BYTES:
            raise too_large(MAX_OBJECT_BYTES)
        upload.data += data
        if total == "*" or int(total) > len(upload.data):
            return Reply(308, headers={"Range": f"bytes=0-{len(upload.data) - 1}"})
        del bucket.uploads[upload_id]
        return self._store(bucket, upload.name, bytes(upload.data))

    def _store(self, bucket: Bucket, name: str, data: bytes) -> Reply:
        if not 0 < len(name.encode()) <= 1024:
            raise ValueError("an object's name has 1 to 1024 bytes")
        bucket.objects[name] = data
        return json_reply(self._object_json(bucket, name) | {"crc32c": _base64(_crc32c(data))})

    def _object_json(self, bucket: Bucket, name: str) -> dict[str, Any]:
        data = bucket.objects[name]
        now = f"{self.clock.now():%Y-%m-%dT%H:%M:%S}.000Z"
        return {
            "kind": "storage#object",
            "bucket": bucket.name,
            "name": name,
            "size": str(len(data)),
            "generation": "1",
            "metageneration": "1",
            "timeCreated": now,
            "updated": now,
            "md5Hash": _base64(hashlib.md5(data, usedforsecurity=False).digest()),
        }


def _bucket_json(bucket: Bucket) -> dict[str, Any]:
    billing = {"requesterPays": bucket.requester_pays}
    return {"kind": "storage#bucket", "id": bucket.name, "name": bucket.name, "billing": billing}


def _parts(request: Request) -> list[bytes]:
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    parts: Any = email.message_from_bytes(head + request.body).get_payload()
    return [part.get_payload(decode=True) for part in parts]


def _crc32c(data: bytes) -> bytes:
    """Clients check each upload against it, and the standard library has only CRC-32."""
    table = list(range(256))
    for _ in range(8):
        table = [(entry >> 1) ^ (0x82F63B78 if entry & 1 else 0) for entry in table]
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    return (crc ^ 0xFFFFFFFF).to_bytes(4)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
