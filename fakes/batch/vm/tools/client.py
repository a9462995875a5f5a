"""The calls of Storage's JSON API that the commands need."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from http.client import HTTPConnection, HTTPResponse
from itertools import chain, takewhile
from select import select
from typing import Any, Dict, Iterable, Iterator
from urllib.parse import quote, urlencode

from .errors import Failure, NoSuchObject
from .urls import Url

CHUNK_BYTES = 256 << 10
Json = Dict[str, Any]

_EXCEPTIONS = {400: "BadRequest", 401: "AccessDenied", 404: "NotFound", 412: "Precondition"}


class Client:
    def __init__(self, billing_project: str) -> None:
        with open(os.environ.get("MOUNTPROOF_STORAGE_FILE", "/run/batch/storage")) as file:
            address, self._token = file.read().split()
        self._connection = HTTPConnection(address)
        self._billing_project = billing_project

    def get(self, url: Url) -> Json | None:
        try:
            return self._json("GET", url, _path(url), generation=url.generation)
        except NoSuchObject:
            return None

    def pages(self, url: Url, **query: str) -> Iterator[Json]:
        """The listing of what begins with the URL's path."""
        path, token = f"{_path(url.at(''))}/o", ""
        while True:
            page = self._json("GET", url, path, prefix=url.path, pageToken=token, **query)
            yield page
            if not (token := page.get("nextPageToken", "")):
                return

    def delete(self, url: Url) -> None:
        self._send("DELETE", url, _path(url), {"generation": url.generation}).read()

    def copy(self, source: Url, target: Url, settings: Json, **query: str) -> None:
        path = f"{_path(source)}/copyTo{_path(target)[len('/storage/v1') :]}"
        query["sourceGeneration"] = source.generation
        self._send("POST", target, path, query, json.dumps(settings).encode()).read()

    def download(self, url: Url, span: str = "") -> Iterator[bytes]:
        query = {"alt": "media", "generation": url.generation}
        reply = self._send("GET", url, _path(url), query, None, {"Range": span and f"bytes={span}"})
        yield from iter(lambda: reply.read(CHUNK_BYTES), b"")
        if reply.length:
            raise ConnectionError(f"the download of {url} ended early")

    def upload(
        self, url: Url, chunks: Iterable[bytes], size: int | None, settings: Json, **query: str
    ) -> None:
        boundary, resource = os.urandom(16).hex(), json.dumps({"name": url.path, **settings})
        head = f"--{boundary}\r\n\r\n{resource}\r\n--{boundary}\r\n\r\n".encode()
        tail = f"\r\n--{boundary}--".encode()
        headers = {"Content-Type": f"multipart/related; boundary={boundary}"}
        if size is not None:
            headers["Content-Length"] = str(len(head) + size + len(tail))
        path = f"/upload{_path(url.at(''))}/o"
        body = takewhile(lambda _: not self._is_answered(), chain([head], chunks, [tail]))
        self._send("POST", url, path, {"uploadType": "multipart", **query}, body, headers).read()

    def _is_answered(self) -> bool:
        """An answer that comes before the body has been sent is a refusal."""
        return bool(select([self._connection.sock], [], [], 0)[0])

    def _json(self, method: str, url: Url, path: str, **query: str) -> Json:
        reply: Json = json.load(self._send(method, url, path, query))
        return reply

    def _send(
        self,
        method: str,
        url: Url,
        path: str,
        query: dict[str, str],
        body: bytes | Iterable[bytes] | None = None,
        headers: dict[str, str] | None = None,
    ) -> HTTPResponse:
        query = _given({**query, "userProject": self._billing_project})
        headers = _given({"Authorization": f"Bearer {self._token}", **(headers or {})})
        # The service may refuse an upload and hang up before all of it has been sent.
        with suppress(BrokenPipeError, ConnectionResetError):
            self._connection.request(method, f"{path}?{urlencode(query)}", body, headers)
        reply = self._connection.getresponse()
        if reply.status < 300:
            return reply
        failure = _failure(url, reply)
        self._connection.close()
        raise failure


def _given(values: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if value}


def _path(url: Url) -> str:
    bucket, name = (quote(os.fsencode(part), safe="") for part in (url.bucket, url.path))
    return f"/storage/v1/b/{bucket}" + (name and f"/o/{name}")


def _failure(url: Url, reply: HTTPResponse) -> Failure:
    status, message = reply.status, reply.read().decode(errors="replace")
    with suppress(ValueError):
        message = json.loads(message)["error"]["message"]
    if message == "The specified bucket does not exist.":
        return Failure(
            f"BucketNotFoundException: 404 gs://{url.bucket} bucket does not exist.",
            f"gs://{url.bucket} not found: 404.",
        )
    return (NoSuchObject if status == 404 else Failure)(
        f"{_EXCEPTIONS.get(status, 'Service')}Exception: {status} {message}",
        f"HTTPError {status}: {message}",
    )
