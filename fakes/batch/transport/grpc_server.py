"""The RPCs over gRPC. Imported when the first such client connects."""

import secrets
from typing import Any

import grpc

from mountproof.fakes.batch.api.errors import ApiError
from mountproof.fakes.batch.transport import grpc_calls
from mountproof.fakes.batch.transport.auth import Authenticator
from mountproof.fakes.batch.transport.calls import MAX_REQUEST_BYTES


class GrpcServer(grpc.GenericRpcHandler):
    """Listens on an abstract Unix socket, to which the listener relays its gRPC clients."""

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator
        name = f"mountproof-batch-{secrets.token_hex(8)}"
        self.address = f"\0{name}"
        self._server = grpc.aio.server(
            handlers=[self], options=[("grpc.max_receive_message_length", MAX_REQUEST_BYTES)]
        )
        self._server.add_insecure_port(f"unix-abstract:{name}")

    async def start(self) -> None:
        await self._server.start()

    async def stop(self) -> None:
        await self._server.stop(None)

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        async def handle(data: bytes, context: Any) -> Any:
            try:
                authorization = dict(context.invocation_metadata()).get("authorization", "")
                router = self._authenticator.authenticate(authorization)
                call = grpc_calls.open_call(router, handler_call_details.method, data)
                await call.wait_for_release()
                return grpc_calls.answer(call)
            except ApiError as error:
                await context.abort(grpc.StatusCode[error.code.name], error.message)

        return grpc.unary_unary_rpc_method_handler(handle)
