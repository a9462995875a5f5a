"""The RPCs, and what both transports do around each: faults and the journal."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.api.messages import (
    Message,
    batch_type,
    locations_type,
    logging_type,
    operations_type,
)
from mountproof.fakes.batch.compute.rest_api import Compute
from mountproof.fakes.batch.storage.json_api import Storage
from mountproof.fakes.core.faults import Fault, Faults
from mountproof.fakes.core.journal import Journal

MAX_REQUEST_BYTES = 4 << 20

BATCH = "google.cloud.batch.v1.BatchService"
_OPERATIONS = "google.longrunning.Operations"
_LOCATIONS = "google.cloud.location.Locations"
_LOGGING = "google.logging.v2.LoggingServiceV2"
_TYPES: dict[str, Callable[[str], Any]] = {
    BATCH: batch_type,
    _OPERATIONS: operations_type,
    _LOCATIONS: locations_type,
    _LOGGING: logging_type,
}


@dataclass
class Rpc:
    service: str
    name: str
    route: str
    """As in Google's HTTP annotations."""
    body: str = ""
    """The field that a REST body fills, or `*` for the whole request."""

    @cached_property
    def request_type(self) -> Any:
        return _TYPES[self.service](f"{self.name}Request")

    @cached_property
    def method(self) -> str:
        return re.sub(r"(?<=.)([A-Z])", r"_\1", self.name).lower()


_PLACE = "projects/*/locations/*"
RPCS = [
    Rpc(BATCH, "GetJob", f"GET /v1/{{name={_PLACE}/jobs/*}}"),
    Rpc(BATCH, "CreateJob", f"POST /v1/{{parent={_PLACE}}}/jobs", "job"),
    Rpc(BATCH, "ListJobs", f"GET /v1/{{parent={_PLACE}}}/jobs"),
    Rpc(BATCH, "CancelJob", f"POST /v1/{{name={_PLACE}/jobs/*}}:cancel", "*"),
    Rpc(BATCH, "DeleteJob", f"DELETE /v1/{{name={_PLACE}/jobs/*}}"),
    Rpc(BATCH, "GetTask", f"GET /v1/{{name={_PLACE}/jobs/*/taskGroups/*/tasks/*}}"),
    Rpc(BATCH, "ListTasks", f"GET /v1/{{parent={_PLACE}/jobs/*/taskGroups/*}}/tasks"),
    Rpc(_OPERATIONS, "GetOperation", f"GET /v1/{{name={_PLACE}/operations/*}}"),
    Rpc(_OPERATIONS, "ListOperations", f"GET /v1/{{name={_PLACE}}}/operations"),
    Rpc(_OPERATIONS, "CancelOperation", f"POST /v1/{{name={_PLACE}/operations/*}}:cancel", "*"),
    Rpc(_OPERATIONS, "DeleteOperation", f"DELETE /v1/{{name={_PLACE}/operations/*}}"),
    Rpc(_LOCATIONS, "GetLocation", f"GET /v1/{{name={_PLACE}}}"),
    Rpc(_LOCATIONS, "ListLocations", "GET /v1/{name=projects/*}/locations"),
    Rpc(_LOGGING, "ListLogEntries", "POST /v2/entries:list", "*"),
]


@dataclass
class Router:
    """What a transport needs of one world."""

    secret: str
    services: Sequence[object]
    """Between them they have a method for each RPC."""
    storage: Storage
    compute: Compute
    faults: Faults
    journal: Journal
    until: Callable[[Callable[[], object]], Awaitable[None]]
    """Waits for a condition, testing it after each entry in the journal."""
    closed: bool = False

    def perform(self, rpc: Rpc, request: Message) -> Message:
        service = next(each for each in self.services if hasattr(each, rpc.method))
        return getattr(service, rpc.method)(request)

    def close(self) -> None:
        self.closed = True
        self.journal.record("world closed")


class Call:
    """One request, from its arrival to its answer."""

    def __init__(self, router: Router, rpc: Rpc, request: Message, transport: str) -> None:
        self.router, self.rpc, self.request, self.transport = router, rpc, request, transport
        self.job = _job_id(request)
        self.fault = self._take_fault()

    @property
    def is_garbled(self) -> bool:
        return self.fault is not None and self.fault.kind == "malformed"

    async def wait_for_release(self) -> None:
        """Wait out a `hold` until it is lifted, and a `hang` until the client or world goes."""
        router = self.router
        while (fault := self.fault) and fault.blocks:
            router.journal.record("held", self.rpc.name, job=self.job, stage=self.rpc.name)
            await _wait_out(router, fault)
            if router.closed:
                raise ApiError(Code.UNAVAILABLE, "This world has closed.")
            self.fault = self._take_fault()

    def answer(self) -> Message:
        """The reply is the model's own message: serialize it before the model moves on."""
        try:
            reply = self._perform()
        except ApiError as error:
            self._record(error.code.name, f"{error.code.name}: {error.message}")
            raise
        except Exception as error:
            self.router.journal.record_gap(self.rpc.name, f"the fake failed with {error!r}")
            raise ApiError(Code.INTERNAL, f"The fake failed with {error!r}") from error
        self._record("OK", "a garbled reply" if self.is_garbled else "OK")
        return reply

    def _perform(self) -> Message:
        fault = self.fault
        if fault and fault.kind == "fail":
            raise _failure(fault)
        if fault and fault.blocks:
            raise ApiError(Code.DEADLINE_EXCEEDED, "The call got no answer.")
        reply = self.router.perform(self.rpc, self.request)
        if self.rpc.name == "CreateJob":
            self.job = _job_id(reply)
        if fault and fault.kind == "lost-reply":
            raise _failure(fault)
        return reply

    def _take_fault(self) -> Fault | None:
        return self.router.faults.take(self.rpc.name, {"job": self.job})

    def _record(self, code: str, result: str) -> None:
        summary = f"{self.job} {result}".lstrip()
        self.router.journal.record(
            self.rpc.name, summary, job=self.job, code=code, transport=self.transport
        )


async def _wait_out(router: Router, fault: Fault) -> None:
    await router.until(lambda: router.closed or router.faults.has_let_go(fault))


def _failure(fault: Fault) -> ApiError:
    code = Code(fault.code or Code.UNAVAILABLE)
    usual = "The service is currently unavailable." if code is Code.UNAVAILABLE else code.name
    return ApiError(code, fault.message or usual)


def _job_id(message: Message) -> str:
    name: str = getattr(message, "name", "") or getattr(message, "parent", "")
    job_id: str = name.partition("/jobs/")[2].partition("/")[0] or getattr(message, "job_id", "")
    return job_id[:100]
