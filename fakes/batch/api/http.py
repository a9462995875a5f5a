"""HTTP requests and replies, whichever server or mock carries them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl

from mountproof.fakes.batch.api.errors import HTTP_STATUS, ApiError, Code


@dataclass(frozen=True)
class Request:
    method: str
    host: str
    path: str
    """Still percent-encoded, as is the query."""
    query: str
    headers: dict[str, str]
    """With names in lower case."""
    body: bytes
    origin: str = "https://storage.googleapis.com"
    """What the client put before the path. Links in a reply begin with it."""

    @cached_property
    def parameters(self) -> dict[str, str]:
        return dict(parse_qsl(self.query))


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""
    content_type: str = "application/json; charset=UTF-8"
    headers: dict[str, str] = field(default_factory=dict)
    stream: Iterator[bytes] | None = None
    """In place of a body that may be large."""


def json_reply(content: object, status: int = 200) -> Reply:
    return Reply(status, json.dumps(content).encode())


def error_reply(error: ApiError) -> Reply:
    status = HTTP_STATUS[error.code]
    details = {"code": status, "message": error.message, "status": error.code.name}
    return json_reply({"error": details}, status)


def too_large(limit: int) -> ApiError:
    message = f"Request payload size exceeds the limit: {limit} bytes."
    return ApiError(Code.INVALID_ARGUMENT, message)
