import contextlib
import os
from pathlib import Path

import grpc
import pytest
from google.cloud import batch_v1
from google.cloud.batch_v1.services.batch_service.transports import BatchServiceGrpcTransport

from mountproof.fakes.batch.embedded import serve
from mountproof.fakes.batch.fixture import fake_batch  # noqa: F401
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fake import served_fake
from mountproof.runtime.images import ensure_image, fakes_build
from tests.batch_fake.jobs import await_end, submit


@pytest.fixture
def client(fake_batch):  # noqa: F811
    """A client of the in-process world."""
    return batch_v1.BatchServiceClient()


@pytest.fixture
def served(monkeypatch):
    """A world on a real port, and an environment that points at it."""
    with serve() as fake:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture(params=["grpc", "rest"])
def wire_client(request, served):
    """Google's client with nothing but the environment to go by."""
    with batch_v1.BatchServiceClient(transport=request.param) as client:
        yield client


@pytest.fixture(scope="session", params=["process", "container"])
def batch_stage(request):
    image = ensure_image(fakes_build(), print) if request.param == "container" else None
    with served_fake("batch", image) as run_directory:
        yield run_directory


@pytest.fixture
def open_world(batch_stage):
    """Opens a world in each runtime's fake, and returns it with a client."""
    with contextlib.ExitStack() as stack:

        def open_one(**config):
            world = RemoteWorld(batch_stage, "batch", config)
            stack.callback(world.close)
            return world, stack.enter_context(_direct_client(world.environment))

        yield open_one


@pytest.fixture
def run(open_world):
    """Runs one job in a new world, and returns the world and what each task printed."""

    def run_job(description, ending="SUCCEEDED", **config):
        world, client = open_world(**config)
        submit(client, description)
        assert await_end(world) == ending, world.call("output", job="j")
        assert world.gaps == []
        return world, [task["output"] for task in world.call("tasks", job="j")]

    return run_job


def _direct_client(environment):
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials(Path(environment["SSL_CERT_FILE"]).read_bytes()),
        grpc.access_token_call_credentials(environment["MOUNTPROOF_BATCH_TOKEN"]),
    )
    endpoint = environment["MOUNTPROOF_BATCH_ENDPOINT"]
    channel = grpc.secure_channel(endpoint, credentials, [("grpc.enable_http_proxy", 0)])
    return batch_v1.BatchServiceClient(transport=BatchServiceGrpcTransport(channel=channel))
