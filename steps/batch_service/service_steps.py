"""Steps that start the service, and put snapshots, images and disks beside it."""

import re
import ssl
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from pytest_bdd import given, parsers

from mountproof.errors import HarnessError
from mountproof.steps.batch_service import protocol
from mountproof.steps.batch_service.api import Api
from mountproof.steps.batch_service.caller import Caller, Callers
from mountproof.steps.batch_service.draft import Draft
from mountproof.steps.batch_service.history import History
from mountproof.steps.batch_service.transports import grpc_client, rest_client
from mountproof.trial import Trial

SOURCE_GB = 20
CREATORS = {
    "snapshot": protocol.CREATE_SNAPSHOT,
    "image": protocol.CREATE_IMAGE,
    "disk": protocol.CREATE_DISK,
}


@pytest.fixture
def callers(trial: Trial) -> Iterator[Callers]:
    token = _token(trial)
    endpoints = trial.call(protocol.ENDPOINTS)
    authority = _save_authority(trial, endpoints.ca_certificate)
    parent = f"projects/{endpoints.project}/locations/{protocol.LOCATION}"
    with (
        grpc_client(endpoints.grpc, authority) as over_grpc,
        rest_client(endpoints.rest, authority) as over_rest,
    ):
        clients = {"gRPC": over_grpc, "REST": over_rest}
        yield [Caller(Api(trial, name, client, token), parent) for name, client in clients.items()]


@pytest.fixture
def history(trial: Trial, callers: Callers) -> Callable[[], History]:
    """Listings are read over gRPC alone, which costs less."""
    caller = callers[0]

    def snapshot() -> History:
        listed = {job.get("uid"): job for job in caller.listing()}
        return tuple(job.history(caller.api, listed.get(job.uid)) for job in trial.jobs)

    return snapshot


@given("a service that runs scripts")
def service_runs_scripts(trial: Trial, callers: Callers) -> None:
    """The control: of two jobs that compare random values, one succeeds and the other fails."""
    value, other = trial.token(), trial.token()
    first, second = trial.random.sample(callers, 2)
    matching = first.create(Draft().changed(f"script = 'test {value} = {value}'"))
    differing = second.create(Draft().changed(f"script = 'test {value} = {other}'"))
    matching.must_reach("SUCCEEDED")
    differing.must_reach("FAILED")
    trial.measured(differing.age)
    for caller in callers:
        caller.jobs.clear()


@given(parsers.re(r'the (?P<kind>snapshot|image|disk) "(?P<name>\w+)" with a file "(?P<path>.+)"'))
def source_exists(trial: Trial, callers: Callers, kind: str, name: str, path: str) -> None:
    """Of 20 GB. In a job, {{NAME}} is its URL and {{NAME text}} the file's random text."""
    place = {"zone": protocol.ZONE} if kind == "disk" else {}
    for caller in callers:
        text, unique = trial.token(), f"{name}-{trial.token()}"
        made = trial.call(
            CREATORS[kind], name=unique, size_gb=SOURCE_GB, files={path: text}, **place
        )
        trial.note(f"create_{kind}", made.url)
        caller.values |= {name: made.url, f"{name} text": text}


def _token(trial: Trial) -> str:
    """Has a method to itself, so that no mistake in another member keeps it from being hidden."""
    token = trial.call(protocol.CREDENTIALS).token.strip()
    if token:
        trial.conceal(token)
    if not re.fullmatch(r"[!-~]+", token):
        raise HarnessError("the driver's `token` must be printable ASCII without spaces")
    return token


def _save_authority(trial: Trial, certificate: str | None) -> Path | None:
    if not certificate:
        return None
    path = trial.workspace / f"authority-{trial.token()}.pem"
    path.write_text(certificate.removeprefix("\ufeff"), encoding="utf-8")
    try:
        ssl.create_default_context(cafile=path)
    except ssl.SSLError:
        raise HarnessError(
            "the driver's `ca_certificate` is not a certificate's PEM text"
        ) from None
    return path
