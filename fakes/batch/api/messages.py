"""Google's own protobuf types, without the client library around them."""

import importlib
import importlib.util
import sys
from enum import IntEnum
from types import ModuleType
from typing import Any, TypeAlias

Message: TypeAlias = Any
"""The types are built at import time, so a type checker cannot see their fields."""


def import_types(package: str) -> ModuleType:
    """Import `package.types`, and put off the package's own start-up until someone uses it.

    That start-up loads requests, aiohttp and google-auth, and would triple the fake's.
    """
    spec = None if package in sys.modules else importlib.util.find_spec(package)
    if spec and (loader := spec.loader):
        module = sys.modules[package] = importlib.util.module_from_spec(spec)

        def finish_import(name: str) -> Any:
            del vars(module)["__getattr__"]
            loader.exec_module(module)
            return getattr(module, name)

        vars(module)["__getattr__"] = finish_import
        parent, _, child = package.rpartition(".")
        setattr(sys.modules[parent], child, module)
        # Its clients ask for this while they load, which is too early to finish the import.
        importlib.import_module(f"{package}.gapic_version")
    return importlib.import_module(f"{package}.types")


_batch = import_types("google.cloud.batch_v1")

Empty = importlib.import_module("google.protobuf.empty_pb2").Empty
Job = _batch.Job.pb()
Task = _batch.Task.pb()
TaskGroup = _batch.TaskGroup.pb()
LifecyclePolicy = _batch.LifecyclePolicy.pb()
LogsPolicy = _batch.LogsPolicy.pb()
InstancePolicy = _batch.AllocationPolicy.InstancePolicy.pb()
ListJobsResponse = _batch.ListJobsResponse.pb()
ListTasksResponse = _batch.ListTasksResponse.pb()
CancelJobResponse = _batch.CancelJobResponse.pb()
OperationMetadata = _batch.OperationMetadata.pb()


def batch_type(name: str) -> Any:
    return getattr(_batch, name).pb()


def operations_type(name: str) -> Any:
    return getattr(importlib.import_module("google.longrunning.operations_proto_pb2"), name)


def locations_type(name: str) -> Any:
    return getattr(importlib.import_module("google.cloud.location.locations_pb2"), name)


def logging_type(name: str) -> Any:
    return getattr(import_types("google.cloud.logging_v2"), name).pb()


class JobState(IntEnum):
    QUEUED = 1
    SCHEDULED = 2
    RUNNING = 3
    SUCCEEDED = 4
    FAILED = 5
    DELETION_IN_PROGRESS = 6
    CANCELLATION_IN_PROGRESS = 7
    CANCELLED = 8


class TaskState(IntEnum):
    PENDING = 1
    ASSIGNED = 2
    RUNNING = 3
    FAILED = 4
    SUCCEEDED = 5
    UNEXECUTED = 6
