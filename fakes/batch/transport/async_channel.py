"""A gRPC channel that calls a world in its own process, for Google's async client."""

from collections.abc import Callable
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc import aio

from mountproof.fakes.batch.api.errors import ApiError, Code

Answer = Callable[[str, bytes], bytes]
"""From a method's path and a request to the reply."""
Convert = Callable[[Any], Any]


class AsyncChannel(aio.Channel):
    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._unary_unary_interceptors: list[object] = []  # Google's transport adds its logger.

    def unary_unary(
        self,
        method: str,
        request_serializer: Convert | None = None,
        response_deserializer: Convert | None = None,
        _registered_method: bool | None = False,
    ) -> Any:
        async def call(request: Any, **_: Any) -> Any:
            data = request_serializer(request) if request_serializer else request
            try:
                reply = self._answer(method, data)
                return response_deserializer(reply) if response_deserializer else reply
            except ApiError as error:
                raise _rpc_error(error.code, error.message) from None
            except DecodeError:
                raise _rpc_error(Code.INTERNAL, "Exception deserializing response!") from None

        return call

    def unary_stream(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError("Batch has no streaming RPC")

    stream_unary = stream_stream = unary_stream

    def get_state(self, try_to_connect: bool = False) -> grpc.ChannelConnectivity:
        return grpc.ChannelConnectivity.READY

    async def _do_nothing(self, *_: Any, **__: Any) -> None:
        """There is no connection to wait for or to close."""

    close = channel_ready = wait_for_state_change = __aexit__ = _do_nothing

    async def __aenter__(self) -> "AsyncChannel":
        return self


def _rpc_error(code: Code, message: str) -> aio.AioRpcError:
    return aio.AioRpcError(grpc.StatusCode[code.name], aio.Metadata(), aio.Metadata(), message)
