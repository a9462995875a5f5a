"""A gRPC server that answers GetJob with the bytes on its input, behind the fake's listener."""

import asyncio
import json
import socket
import sys
from pathlib import Path

import grpc

from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.transport.auth import Authenticator
from mountproof.fakes.batch.transport.calls import BATCH
from mountproof.fakes.batch.transport.credentials import client_environment
from mountproof.fakes.batch.transport.grpc_server import GrpcServer
from mountproof.fakes.batch.transport.listener import Listener


async def main(workspace: Path, reply: bytes) -> None:
    async def answer(request: bytes, context: object) -> bytes:
        return reply

    handlers = {f"/{BATCH}/GetJob": grpc.unary_unary_rpc_method_handler(answer)}

    class ConstantServer(GrpcServer):
        def service(self, handler_call_details: grpc.HandlerCallDetails) -> object:
            return handlers.get(handler_call_details.method)

    class ConstantListener(Listener):
        def new_grpc_server(self) -> GrpcServer:
            return ConstantServer(Authenticator())

    listener, server = ConstantListener(Authenticator()), socket.create_server(("127.0.0.1", 0))
    listener.listen(server)
    names, port = Names("demo", "us-central1"), server.getsockname()[1]
    print(json.dumps(client_environment(names, "secret", workspace, port)), flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await listener.close()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), bytes.fromhex(input())))
