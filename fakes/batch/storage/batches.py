"""Several calls in one request."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from http import HTTPStatus

from mountproof.fakes.batch.api.http import Reply, Request
from mountproof.fakes.batch.storage.calls import Receiver, StorageCall
from mountproof.fakes.batch.storage.errors import invalid
from mountproof.fakes.batch.storage.multipart import Parts, Sink, headers_in, split_head

MAX_CALLS = 100
MAX_BATCH_BYTES = 10 << 20

# Whatever precedes the path is the address that the client knows the service by.
_REQUEST_LINE = re.compile(r"([A-Z]+) \S*?((?:/upload|/download)?/storage/v1/[^\s?]*)\??(\S*)")


def batch(call: StorageCall, answer: Callable[[Request], Reply]) -> Receiver:
    def answer_all(body: bytes) -> Reply:
        requests = [(name, _request(call.request, part)) for name, part in _parts(call, body)]
        boundary = f"batch_{secrets.token_hex(16)}"
        parts = [f"--{boundary}\r\n{_part(name, answer(each))}\r\n" for name, each in requests]
        text = "".join(parts) + f"--{boundary}--\r\n"
        return Reply(200, text.encode(), f"multipart/mixed; boundary={boundary}")

    return call.with_body(answer_all, MAX_BATCH_BYTES)


def token_in_parts(body: bytes) -> str:
    """Java's client puts its credentials in each call, and none on the batch."""
    found = re.search(rb"^authorization:([^\r\n]*)", body, re.IGNORECASE | re.MULTILINE)
    return found[1].decode("latin-1").strip() if found else ""


def _parts(call: StorageCall, body: bytes) -> list[tuple[str, bytearray]]:
    found: list[tuple[str, bytearray]] = []

    def open_part(headers: dict[str, str]) -> Sink:
        if len(found) == MAX_CALLS:
            raise invalid(f"A batch holds at most {MAX_CALLS} calls.")
        found.append((headers.get("content-id", "").strip("<>"), bytearray()))
        return found[-1][1].extend

    parts = Parts(call.header("content-type"), open_part)
    parts.write(body)
    parts.close()
    if not found:
        raise invalid("The batch holds no call.")
    return found


def _request(outer: Request, part: bytearray) -> Request:
    head, body = split_head(bytes(part).lstrip())
    first, _, rest = head.partition(b"\n")
    if not (line := _REQUEST_LINE.match(first.decode(errors="replace"))):
        raise invalid("A part of the batch is not a call of Cloud Storage.")
    method, path, query = line.groups()
    if not path.startswith("/storage/") or "alt=media" in f"{query}&{outer.query}":
        raise invalid("A batch cannot upload or download.")
    inherited = {k: v for k, v in outer.headers.items() if not k.startswith("content-")}
    headers, query = inherited | headers_in(rest), f"{outer.query}&{query}"
    return replace(outer, method=method, path=path, query=query, headers=headers, body=body)


def _part(content_id: str, reply: Reply) -> str:
    lines = [
        "Content-Type: application/http",
        *([f"Content-ID: <response-{content_id}>"] if content_id else []),
        "",
        f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}",
        f"Content-Type: {reply.content_type}",
        f"Content-Length: {len(reply.body)}",
        "",
        reply.body.decode(),
    ]
    return "\r\n".join(lines)
