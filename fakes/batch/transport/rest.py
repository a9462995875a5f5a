"""The RPCs as JSON over HTTP, for the server and for the in-process fixture alike."""

import json
import re
from functools import cache
from typing import Any
from urllib.parse import unquote

from google.protobuf import json_format

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.api.http import Reply, Request, json_reply, too_large
from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.transport.calls import MAX_REQUEST_BYTES, RPCS, Call, Router, Rpc

# Protobuf lets OverflowError out for an infinite enum, and SystemError for a lone surrogate.
_UNPARSABLE = (
    json_format.ParseError,
    ValueError,
    TypeError,
    RecursionError,
    OverflowError,
    SystemError,
)
_SYSTEM_PARAMETERS = {"alt", "callback", "fields", "key", "prettyPrint", "quotaUser", "xgafv"}


def open_call(router: Router, request: Request) -> Call:
    line = f"{request.method} {request.path}"
    for rpc in RPCS:
        if match := _pattern(rpc.route).fullmatch(line):
            return Call(router, rpc, _decode(rpc, match, request), "rest")
    is_batch = request.host == "batch.googleapis.com" or not request.host.endswith("googleapis.com")
    if is_batch and not request.path.startswith(("/v1alpha/", "/v2/")):
        raise ApiError(Code.NOT_FOUND, f"Batch has no route {line}")
    router.journal.record_gap(f"{request.method} {request.host}{request.path}")
    raise ApiError(Code.UNIMPLEMENTED, f"The fake does not implement {line}")


def answer(call: Call, request: Request) -> Reply:
    numbers = "enum-encoding=int" in unquote(request.query)
    reply = json_reply(json_format.MessageToDict(call.answer(), use_integers_for_enums=numbers))
    return Reply(200, reply.body[: len(reply.body) // 2]) if call.is_garbled else reply


@cache
def _pattern(route: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\{(\w+)=(.*)\}", r"(?P<\1>\2)", route).replace("*", "[^/:]+"))


def _decode(rpc: Rpc, match: re.Match[str], request: Request) -> Message:
    if len(request.body) > MAX_REQUEST_BYTES:
        raise too_large(MAX_REQUEST_BYTES)
    message = rpc.request_type()
    parameters = {
        name: value
        for name, value in request.parameters.items()
        if name.lstrip("$.") not in _SYSTEM_PARAMETERS
    }
    if rpc.body and request.body:
        _parse_body(request.body, message if rpc.body == "*" else getattr(message, rpc.body))
    try:
        path = {name: unquote(value) for name, value in match.groupdict().items()}
        return json_format.ParseDict(parameters | path, message)
    except _UNPARSABLE as error:
        raise ApiError(Code.INVALID_ARGUMENT, f"Invalid query parameter. {error}") from None


def _parse_body(body: bytes, message: Message) -> None:
    try:
        if not isinstance(content := json.loads(body), dict):
            raise ValueError("The root element must be an object.")
        json_format.ParseDict(_with_lists(content, message.DESCRIPTOR), message)
    except _UNPARSABLE as error:
        raise ApiError(Code.INVALID_ARGUMENT, f"Invalid JSON payload received. {error}") from None


def _with_lists(content: Any, descriptor: Any) -> Any:
    """Google takes a single value for a list, and its guide writes `mountOptions` that way."""
    if descriptor is None or not isinstance(content, dict):
        return content
    fields = {name: each for each in descriptor.fields for name in (each.name, each.json_name)}
    result = dict(content)
    for name in content.keys() & fields.keys():
        kind, value = fields[name].message_type, content[name]
        if value is None or (kind and kind.GetOptions().map_entry):
            continue
        if fields[name].is_repeated:
            values = value if isinstance(value, list) else [value]
            result[name] = [_with_lists(each, kind) for each in values]
        else:
            result[name] = _with_lists(value, kind)
    return result
