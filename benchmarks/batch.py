"""The Batch fake, beside a gRPC server that does nothing and beside moto's server."""

import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

import grpc
import psutil
from google.protobuf.json_format import ParseDict

from benchmarks.support import MIB, Row, medians, process_of
from mountproof.fakes.batch.api.messages import JobState, batch_type
from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.transport.calls import BATCH
from mountproof.fakes.batch.world import BatchWorld
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fake import served_fake

CALLS, STARTS = 1000, 5
PARENT = "projects/demo/locations/us-central1"
TASK = {
    "runnables": [{"script": {"text": "ls /mnt/disks/conda"}}],
    "volumes": [{"deviceName": "conda", "mountOptions": ["ro", "noload"]}],
}
DISK = {"deviceName": "conda", "newDisk": {"snapshot": "conda"}}
JOB = {
    "taskGroups": [{"taskSpec": TASK}],
    "allocationPolicy": {"instances": [{"policy": {"disks": [DISK]}}]},
}
# moto checks no signature. It reads the service and the region from here.
MOTO_AUTHORIZATION = "AWS4-HMAC-SHA256 Credential=none/20300101/us-east-1/batch/aws4_request"


class Server(NamedTuple):
    seconds_until_ready: float
    process: psutil.Process
    ask_status: Callable[[], object]


def rows() -> Iterator[Row]:
    yield _get_job_row()
    starts = [[_start_time(start) for start in (_our_server, _moto_server)] for _ in range(STARTS)]
    ours, beside = map(statistics.median, zip(*starts, strict=True))
    yield Row("Batch fake / moto: time until a first REST answer", ours, beside, "s", 0.5)
    with _our_server() as fake, _moto_server() as moto:
        ours, beside = medians(CALLS, fake.ask_status, moto.ask_status)
        yield Row("Batch fake / moto: a REST status call", ours * 1000, beside * 1000, "ms", 1)
        ours, beside = (each.process.memory_info().rss / MIB for each in (fake, moto))
        yield Row("Batch fake / moto: resident memory", ours, beside, "MiB", 0.5)


def fill_with_jobs(count: int) -> None:
    world = BatchWorld(BatchConfig.model_validate({"snapshots": {"conda": {}}}), Path())
    request = ParseDict({"parent": PARENT, "job": JOB}, batch_type("CreateJobRequest")())
    for _ in range(count):
        job = world.job_rpcs.create_job(request)
        world.timers.run_due()
        if job.status.state != JobState.SUCCEEDED:
            raise RuntimeError(f"{job.name} did not succeed")


def run_a_job(world: RemoteWorld) -> None:
    world.call("add_snapshot", name="conda", files={"env.txt": "hello"})
    if "env.txt" not in (output := output_of(world, JOB, "j")):
        raise RuntimeError(f"the job did not see its disk: {output}")


def output_of(world: RemoteWorld, job: object, name: str) -> str:
    """Send a job, and wait for its end."""
    with _connection(world) as connection:
        _ask(connection, f"Bearer {world.secret}", f"/v1/{PARENT}/jobs?jobId={name}", job)
    while world.call("job", job=name)["status"]["state"] not in ("SUCCEEDED", "FAILED"):
        world.read_news(wait=1)
    return str(world.call("output", job=name))


def _get_job_row() -> Row:
    with ExitStack() as stack:
        run_directory = stack.enter_context(served_fake("batch"))
        world = stack.enter_context(closing(RemoteWorld(run_directory, "batch", {})))
        run_a_job(world)
        get_job = stack.enter_context(_get_job(world.environment))
        constant = stack.enter_context(_constant_server(get_job()))
        ours, beside = medians(CALLS, get_job, stack.enter_context(_get_job(constant)))
    return Row("Batch GetJob / a constant gRPC server", ours * 1000, beside * 1000, "ms", 1.5)


@contextmanager
def _get_job(environment: Mapping[str, str]) -> Iterator[Callable[[], bytes]]:
    """A bare stub: Google's client would add its own time to both sides, and flatter the ratio."""
    trust = grpc.ssl_channel_credentials(Path(environment["SSL_CERT_FILE"]).read_bytes())
    metadata = [("authorization", f"Bearer {environment['MOUNTPROOF_BATCH_TOKEN']}")]
    request = batch_type("GetJobRequest")(name=f"{PARENT}/jobs/j").SerializeToString()
    endpoint = environment["MOUNTPROOF_BATCH_ENDPOINT"]
    with grpc.secure_channel(endpoint, trust, [("grpc.enable_http_proxy", 0)]) as channel:
        yield partial(channel.unary_unary(f"/{BATCH}/GetJob"), request, metadata=metadata)


@contextmanager
def _constant_server(reply: bytes) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as workspace:
        command, pipe = (
            [sys.executable, "-m", "benchmarks.constant_grpc", workspace],
            subprocess.PIPE,
        )
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
            print(reply.hex(), file=server.stdin, flush=True)
            yield json.loads(server.stdout.readline())


def _start_time(start: Callable[[], Any]) -> float:
    with start() as server:
        return server.seconds_until_ready


@contextmanager
def _our_server() -> Iterator[Server]:
    started = time.perf_counter()
    with (
        served_fake("batch") as run_directory,
        closing(RemoteWorld(run_directory, "batch", {})) as world,
        _connection(world) as connection,
    ):
        ask = partial(_ask, connection, f"Bearer {world.secret}")
        ask(f"/v1/{PARENT}/jobs")
        ready = time.perf_counter() - started
        run_a_job(world)
        yield Server(
            ready, process_of(run_directory, "batch"), partial(ask, f"/v1/{PARENT}/jobs/j")
        )


@contextmanager
def _moto_server() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    with (
        subprocess.Popen(command, stdout=quiet, stderr=quiet) as moto,
        closing(HTTPConnection("127.0.0.1", port)) as connection,
    ):
        try:
            while not psutil.Process(moto.pid).net_connections():
                if moto.poll() is not None:
                    raise RuntimeError("moto's server did not start")
                time.sleep(0.01)
            ask = partial(_ask, connection, MOTO_AUTHORIZATION)
            ask("/v1/describejobqueues", {})
            ready = time.perf_counter() - started
            status = partial(ask, "/v1/describejobs", {"jobs": [_moto_job(ask, port)]})
            if not status()["jobs"]:
                raise RuntimeError("moto does not know its job")
            yield Server(ready, psutil.Process(moto.pid), status)
        finally:
            moto.kill()


def _moto_job(ask: Callable[..., Any], port: int) -> str:
    import boto3
    from botocore.config import Config

    ask("/moto-api/config", {"batch": {"use_docker": False}})
    session = boto3.Session("none", "none", region_name="us-east-1")
    client = partial(
        session.client, endpoint_url=f"http://127.0.0.1:{port}", config=Config(proxies={})
    )
    role = client("iam").create_role(RoleName="r", AssumeRolePolicyDocument="{}")["Role"]["Arn"]
    batch = client("batch")
    compute = batch.create_compute_environment(
        computeEnvironmentName="pool", type="UNMANAGED", state="ENABLED", serviceRole=role
    )
    order = [{"order": 1, "computeEnvironment": compute["computeEnvironmentArn"]}]
    batch.create_job_queue(
        jobQueueName="queue", state="ENABLED", priority=1, computeEnvironmentOrder=order
    )
    container = {"image": "none", "vcpus": 1, "memory": 16, "command": ["ls"]}
    batch.register_job_definition(
        jobDefinitionName="list", type="container", containerProperties=container
    )
    return batch.submit_job(jobName="job", jobQueue="queue", jobDefinition="list")["jobId"]


def _connection(world: RemoteWorld) -> closing[HTTPConnection]:
    return closing(HTTPConnection(world.environment["MOUNTPROOF_BATCH_ENDPOINT"]))


def _ask(connection: HTTPConnection, authorization: str, path: str, body: object = None) -> Any:
    headers = {"Authorization": authorization, "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    connection.request("GET" if body is None else "POST", path, data, headers)
    with connection.getresponse() as reply:
        text = reply.read()
    if reply.status >= 300:
        raise RuntimeError(f"{path} answered {reply.status}: {text!r}")
    return json.loads(text)
