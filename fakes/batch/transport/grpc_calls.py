"""The RPCs as gRPC's bytes, for the server and for the in-process fixture alike."""

from google.protobuf.message import DecodeError

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.transport.calls import BATCH, MAX_REQUEST_BYTES, RPCS, Call, Router

_GARBAGE = b"\xff\xff\xff"
_BY_PATH = {f"/{rpc.service}/{rpc.name}": rpc for rpc in RPCS}


def open_call(router: Router, method: str, data: bytes) -> Call:
    if (rpc := _BY_PATH.get(method)) is None:
        # We serve all of Batch v1, so an unknown method there is the client's mistake.
        if not method.startswith(f"/{BATCH}/"):
            router.journal.record_gap(method)
        raise ApiError(Code.UNIMPLEMENTED, f"The fake does not implement {method}")
    if len(data) > MAX_REQUEST_BYTES:
        sizes = f"{len(data)} vs. {MAX_REQUEST_BYTES}"
        raise ApiError(Code.RESOURCE_EXHAUSTED, f"Received message larger than max ({sizes})")
    try:
        return Call(router, rpc, rpc.request_type.FromString(data), "grpc")
    except DecodeError:
        raise ApiError(Code.INVALID_ARGUMENT, f"This is not a {rpc.name}Request.") from None


def answer(call: Call) -> bytes:
    reply: bytes = call.answer().SerializeToString()
    return _GARBAGE if call.is_garbled else reply
