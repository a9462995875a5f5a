"""The long-running operations that cancel and delete jobs."""

import uuid
from dataclasses import dataclass, field

from mountproof.fakes.batch.api import paging
from mountproof.fakes.batch.api.errors import not_found
from mountproof.fakes.batch.api.filters import compile_filter
from mountproof.fakes.batch.api.messages import (
    CancelJobResponse,
    Empty,
    Message,
    OperationMetadata,
    operations_type,
)
from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.api.paging import Pager
from mountproof.fakes.batch.jobs.records import JobRecord
from mountproof.fakes.batch.timers import Timers


@dataclass
class Operations:
    names: Names
    pager: Pager
    timers: Timers
    _index: paging.Index[Message] = field(default_factory=paging.Index)

    def begin(self, record: JobRecord, verb: str) -> Message:
        name = f"{self.names.location_name(record.location)}/operations/operation-{uuid.uuid4()}"
        metadata = OperationMetadata(target=record.job.name, verb=verb, api_version="v1")
        self.timers.stamp(metadata.create_time)
        operation = operations_type("Operation")(name=name)
        operation.metadata.Pack(metadata)
        self._index.add(name, operation)
        record.operations.append(operation)
        return operation

    def end_all(self, record: JobRecord) -> None:
        while record.operations:
            operation, metadata = record.operations.pop(), OperationMetadata()
            operation.metadata.Unpack(metadata)
            self.timers.stamp(metadata.end_time)
            operation.metadata.Pack(metadata)
            operation.response.Pack(CancelJobResponse() if metadata.verb == "cancel" else Empty())
            operation.done = True

    def get_operation(self, request: Message) -> Message:
        location, operation_id = self.names.split_name(request.name, "operations")
        name = f"{self.names.location_name(location)}/operations/{operation_id}"
        if name not in self._index.items:
            raise not_found(request.name)
        return self._index.items[name]

    def list_operations(self, request: Message) -> Message:
        (location,) = self.names.split_name(request.name.removesuffix("/operations"))
        wanted = compile_filter(request.filter, operations_type("Operation").DESCRIPTOR)
        found = (
            (name, operation)
            for name, operation in self._index.after(paging.last_key(request))
            if location in ("-", name.split("/")[3]) and wanted(operation)
        )
        page, token = self.pager.page(request, found)
        return operations_type("ListOperationsResponse")(operations=page, next_page_token=token)

    def cancel_operation(self, request: Message) -> Message:
        """Cancelling is only ever best effort, and here it is always too late."""
        self.get_operation(request)
        return Empty()

    def delete_operation(self, request: Message) -> Message:
        self._index.remove(self.get_operation(request).name)
        return Empty()
