"""Runs inside the driver of a copied reference: it confines changed code, or traces the control."""

import os
import resource
import socket
import sys
import threading
from pathlib import Path
from types import FrameType
from typing import Any

MAX_BYTES = 2**30
LOOPBACK = ("127.0.0.1", "::1", "localhost")


def confine() -> None:
    """A change can make a loop endless, or alter an address."""
    for limit in (resource.RLIMIT_DATA, resource.RLIMIT_FSIZE):
        resource.setrlimit(limit, (MAX_BYTES, MAX_BYTES))
    connect, look_up = socket.socket.connect, socket.getaddrinfo

    def local(host: str) -> str:
        if host not in LOOPBACK:
            raise OSError(f"{host} is not loopback")
        return host

    def connect_locally(self: socket.socket, address: Any) -> None:
        if isinstance(address, tuple):
            local(address[0])
        connect(self, address)

    def look_up_locally(host: Any, *arguments: Any, **keywords: Any) -> Any:
        return look_up(local(host), *arguments, **keywords)

    socket.socket.connect = connect_locally  # type: ignore[method-assign, assignment]
    socket.getaddrinfo = look_up_locally


def trace() -> None:
    """Name each executed line on standard error, which becomes the scenario's driver.log."""
    folder = f"{Path(__file__).parent}/"
    reached: set[str] = set()
    speaker = os.getpid()

    def on_event(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal speaker
        if not frame.f_code.co_filename.startswith(folder):
            return None
        news = {f"{frame.f_code.co_filename.removeprefix(folder)}:{frame.f_lineno}"} - reached
        reached.update(news)
        if speaker != os.getpid():
            # What the fork server ran on import holds for each driver that it forks.
            speaker, news = os.getpid(), set(reached)
        for place in news:
            os.write(2, f"<reached {place}>\n".encode())
        return on_event

    threading.settrace(on_event)
    sys.settrace(on_event)
