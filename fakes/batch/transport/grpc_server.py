"""The RPCs over gRPC. Imported when the first such client connects."""

import secrets
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.transport.auth import Authenticator
from mountproof.fakes.batch.transport.calls import BATCH, MAX_REQUEST_BYTES, RPCS, Call, Router, Rpc

_GARBAGE = b"\xff\xff\xff"


class GrpcServer(grpc.GenericRpcHandler):
    """Listens on an abstract Unix socket, to which the listener relays its gRPC clients."""

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator
        name = f"mountproof-batch-{secrets.token_hex(8)}"
        self.address = f"\0{name}"
        self._handlers = {
            f"/{rpc.service}/{rpc.name}": self._handler(partial(self.answer, rpc)) for rpc in RPCS
        }
        self._server = grpc.aio.server(
            handlers=[self], options=[("grpc.max_receive_message_length", MAX_REQUEST_BYTES)]
        )
        self._server.add_insecure_port(f"unix-abstract:{name}")

    async def start(self) -> None:
        await self._server.start()

    async def stop(self) -> None:
        await self._server.stop(None)

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        method = handler_call_details.method
        return self._handlers.get(method) or self._handler(partial(_unimplemented, method))

    async def answer(self, rpc: Rpc, router: Router, data: bytes) -> bytes:
        try:
            request = rpc.request_type.FromString(data)
        except DecodeError:
            raise ApiError(Code.INVALID_ARGUMENT, f"This is not a {rpc.name}Request.") from None
        call = Call(router, rpc, request, "grpc")
        await call.wait_for_release()
        reply: bytes = call.answer().SerializeToString()
        return _GARBAGE if call.is_garbled else reply

    def _handler(self, answer: Any) -> Any:
        async def handle(data: bytes, context: Any) -> Any:
            try:
                authorization = dict(context.invocation_metadata()).get("authorization", "")
                return await answer(self._authenticator.authenticate(authorization), data)
            except ApiError as error:
                await context.abort(grpc.StatusCode[error.code.name], error.message)

        return grpc.unary_unary_rpc_method_handler(handle)


async def _unimplemented(method: str, router: Router, data: bytes) -> bytes:
    # We serve all of Batch v1, so an unknown method there is the client's mistake.
    if not method.startswith(f"/{BATCH}/"):
        router.journal.record_gap(method)
    raise ApiError(Code.UNIMPLEMENTED, f"The fake does not implement {method}")
