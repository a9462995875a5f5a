"""Write a driver in Python. This module needs only the standard library of Python 3.8.

Subclass `Driver`, give it one method for each method of the protocol, and call `serve`.
"""

from __future__ import annotations

import json
import os
import sys
from types import FunctionType

# Importing `typing` would add a third to the start-up of a driver, once for every scenario.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


METHOD_NOT_FOUND = -32601
DRIVER_FAILED = -32000


class DriverError(Exception):
    """The driver cannot do its job. The scenario is an `error`, with this message."""


class Driver:
    """Each public method answers the call of its name, and gets the parameters as keywords.

    A method gets only the parameters that it names, or all of them if it takes `**keywords`.
    It returns a dictionary; None stands for an empty one.
    """

    def stop(self) -> dict[str, Any] | None:
        return None


def scaled(seconds: float) -> float:
    """A deadline of the driver's own, stretched by the run's `timeout_scale`; never shortened."""
    return seconds * max(float(os.environ.get("MOUNTPROOF_TIMEOUT_SCALE", 1)), 1)


def serve(driver: Driver) -> None:
    """Answer calls until standard input closes."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # Children must not steal requests, and a stray print must not pass for a reply.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    for line in requests:
        request = json.loads(line)
        reply = _answer(driver, request["method"], request.get("params", {}))
        replies.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}).encode() + b"\n")
        replies.flush()


def _answer(driver: Driver, name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    method = None if name.startswith("_") else getattr(driver, name, None)
    if not callable(method):
        return {"error": {"code": METHOD_NOT_FOUND, "message": f"no method {name}"}}
    try:
        return {"result": method(**_accepted(method, parameters)) or {}}
    except DriverError as error:
        return {"error": {"code": DRIVER_FAILED, "message": str(error)}}
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return {"error": {"code": DRIVER_FAILED, "message": f"{type(error).__name__}: {error}"}}


def _accepted(method: Callable[..., Any], parameters: dict[str, Any]) -> dict[str, Any]:
    """Leave out what a method does not name, so that a later release can add parameters."""
    function = getattr(method, "__func__", method)
    takes_any_keyword = 0x08  # inspect.CO_VARKEYWORDS, without that module's start-up time
    if not isinstance(function, FunctionType) or function.__code__.co_flags & takes_any_keyword:
        return parameters
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return {name: value for name, value in parameters.items() if name in names}
