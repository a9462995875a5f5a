"""A pytest plugin: Batch inside a vendor's own unit tests, with no process or socket."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
import responses
from google.auth.credentials import AnonymousCredentials
from google.cloud.batch_v1 import BatchServiceClient
from requests import PreparedRequest

from mountproof.fakes.batch.api.errors import ApiError
from mountproof.fakes.batch.api.http import Request, error_reply
from mountproof.fakes.batch.compute.rest_api import is_compute
from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.storage.json_api import is_storage
from mountproof.fakes.batch.transport import rest
from mountproof.fakes.batch.world import BatchWorld

_OUR_URLS = re.compile(r"https://(batch|compute|logging|storage)\.googleapis\.com(:443)?/.*")


class FakeBatch(BatchWorld):
    """A world that `responses` serves. No script runs, so each has a scripted outcome."""

    def __init__(self, config: BatchConfig) -> None:
        super().__init__(config, Path())
        self.parent = self.names.location_name(config.location)
        self.responses = responses.RequestsMock(assert_all_requests_are_fired=False)
        """Add to this what else the code under test calls."""
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            self.responses.add_callback(method, _OUR_URLS, self._respond, content_type=None)

    def _respond(self, prepared: PreparedRequest) -> tuple[int, dict[str, str], bytes]:
        request = _request(prepared)
        self.timers.run_due()
        try:
            if is_storage(request.path):
                reply = self.router.storage.answer(request)
            elif is_compute(request.path):
                reply = self.router.compute.answer(request)
            else:
                reply = rest.answer(rest.open_call(self.router, request), request)
        except ApiError as error:
            reply = error_reply(error)
        self.timers.run_due()
        return reply.status, {"Content-Type": reply.content_type, **reply.headers}, reply.body


@contextmanager
def mock_batch(**world_file: Any) -> Iterator[FakeBatch]:
    """Make each new `BatchServiceClient` a REST client of a fresh world."""
    world = FakeBatch(BatchConfig.model_validate(world_file))
    construct = BatchServiceClient.__init__

    def construct_for_rest(client: BatchServiceClient, **_: Any) -> None:
        construct(client, transport="rest", credentials=AnonymousCredentials())

    with world.responses, patch.object(BatchServiceClient, "__init__", construct_for_rest):
        yield world


@pytest.fixture
def fake_batch() -> Iterator[FakeBatch]:
    """The project `demo`, empty. For other settings, use `mock_batch` itself."""
    with mock_batch() as world:
        yield world


def _request(prepared: PreparedRequest) -> Request:
    url, body = urlsplit(prepared.url or ""), prepared.body
    return Request(
        prepared.method or "GET",
        url.hostname or "",
        url.path,
        url.query,
        {name.lower(): _text(value) for name, value in prepared.headers.items()},
        body if isinstance(body, bytes) else str(body or "").encode(),
    )


def _text(value: str | bytes) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else value
