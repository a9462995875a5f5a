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
from google.cloud.batch_v1 import BatchServiceAsyncClient, BatchServiceClient
from google.cloud.batch_v1.services.batch_service.transports import BatchServiceGrpcAsyncIOTransport
from requests import PreparedRequest

from mountproof.fakes.batch.api.errors import ApiError
from mountproof.fakes.batch.api.http import Request, error_reply
from mountproof.fakes.batch.compute.rest_api import is_compute
from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.storage.json_api import is_storage
from mountproof.fakes.batch.transport import grpc_calls, rest
from mountproof.fakes.batch.transport.async_channel import AsyncChannel
from mountproof.fakes.batch.world import BatchWorld

_OUR_URLS = re.compile(r"https://(batch|compute|logging|storage)\.googleapis\.com(:443)?/.*")


class FakeBatch(BatchWorld):
    """A world in the test's own process. No script runs, so each has a scripted outcome."""

    def __init__(self, config: BatchConfig) -> None:
        super().__init__(config, Path())
        self.parent = self.names.location_name(config.location)
        self.responses = responses.RequestsMock(assert_all_requests_are_fired=False)
        """Add to this what else the code under test calls."""
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            self.responses.add_callback(method, _OUR_URLS, self._respond, content_type=None)

    def _answer_grpc(self, method: str, data: bytes) -> bytes:
        self.timers.run_due()
        try:
            return grpc_calls.answer(grpc_calls.open_call(self.router, method, data))
        finally:
            self.timers.run_due()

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
    """Point each new `BatchServiceClient` and `BatchServiceAsyncClient` at a fresh world."""
    world = FakeBatch(BatchConfig.model_validate(world_file))
    construct, construct_async = BatchServiceClient.__init__, BatchServiceAsyncClient.__init__

    def construct_for_rest(client: BatchServiceClient, transport: Any = None, **_: Any) -> None:
        # The async client makes one of these around its own transport.
        if isinstance(transport, BatchServiceGrpcAsyncIOTransport):
            construct(client, transport=transport)
        else:
            construct(client, transport="rest", credentials=AnonymousCredentials())

    def construct_in_process(client: BatchServiceAsyncClient, **_: Any) -> None:
        channel = AsyncChannel(world._answer_grpc)
        construct_async(client, transport=BatchServiceGrpcAsyncIOTransport(channel=channel))

    with (
        world.responses,
        patch.object(BatchServiceClient, "__init__", construct_for_rest),
        patch.object(BatchServiceAsyncClient, "__init__", construct_in_process),
    ):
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
