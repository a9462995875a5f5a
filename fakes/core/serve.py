"""Serve one fake: `python -m mountproof.fakes.core.serve NAME DIRECTORY container|process`.

The harness waits at DIRECTORY/boot and hands over listening sockets: for the control API, and for
the fake's port on the host's loopback and in any isolated network. So a fake's container needs no
network at all. That connection is also the lifeline: when it closes, the fake cleans up and ends.
"""

import asyncio
import importlib
import signal
import socket
import sys
from pathlib import Path

from mountproof.fakes.core.control import MAX_REQUEST_BYTES, ControlServer
from mountproof.fakes.core.files import remove_tree
from mountproof.fakes.core.service import Service, Site


async def serve(name: str, directory: Path, containerized: bool) -> None:
    lifeline = socket.socket(socket.AF_UNIX)
    lifeline.connect(str(directory / "boot"))
    _, descriptors, _, _ = socket.recv_fds(lifeline, 1, 3)
    control, *outside = (socket.socket(fileno=descriptor) for descriptor in descriptors)
    for handed_over in (control, *outside):
        handed_over.set_inheritable(False)
    port = outside[0].getsockname()[1]
    inside = [socket.create_server(("127.0.0.1", port))] if containerized else []
    site = Site(directory / "private", port, [*outside, *inside], containerized)
    site.directory.mkdir(mode=0o711)

    module = name if "." in name else f"mountproof.fakes.{name}.service"
    service: Service = importlib.import_module(module).SERVICE(site)
    await service.start()
    server = ControlServer(service, directory / "w")
    await asyncio.start_unix_server(server.converse, sock=control, limit=MAX_REQUEST_BYTES)

    ended = asyncio.Event()
    loop = asyncio.get_running_loop()
    loop.add_reader(lifeline, ended.set)
    loop.add_signal_handler(signal.SIGTERM, ended.set)
    lifeline.send(b"!")
    await ended.wait()
    # In a container these may hold files that the harness's user cannot remove.
    remove_tree(directory / "w")
    remove_tree(site.directory)
    loop.remove_reader(lifeline)
    lifeline.close()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1], Path(sys.argv[2]), sys.argv[3] == "container"))
