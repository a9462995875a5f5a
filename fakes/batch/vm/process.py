"""One run of the launcher: its orders, its port, its output and its end."""

import asyncio
import codecs
import socket
from asyncio.subprocess import PIPE
from collections.abc import Callable
from contextlib import suppress

from mountproof.fakes.batch.vm.ext4 import ToolError
from mountproof.fakes.batch.vm.launcher import FAILURE_PREFIX
from mountproof.fakes.batch.vm.sandbox import LAUNCHER

MAX_LINE_CHARACTERS = 65_536

Serve = Callable[[socket.socket], "asyncio.Task[None]"]
"""Accepts connections on a listening socket, until the task is cancelled."""


class Process:
    def __init__(self, serve: Serve, on_output: Callable[[str, str], None]) -> None:
        self._serve, self._on_output = serve, on_output
        self._channel: socket.socket | None = None
        self.stopped = False

    def stop(self) -> None:
        self.stopped = True
        if self._channel:
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)

    async def run(self, orders: bytes) -> int:
        channel, theirs = socket.socketpair()
        with channel:
            with theirs:
                process = await asyncio.create_subprocess_exec(
                    *LAUNCHER,
                    stdin=theirs.fileno(),
                    stdout=PIPE,
                    stderr=PIPE,
                    start_new_session=True,
                )
            channel.setblocking(False)
            await asyncio.get_running_loop().sock_sendall(channel, orders)
            self._channel = channel
            if self.stopped:
                self.stop()
            serving = asyncio.create_task(self._serve_port(channel))
            try:
                _, complaint = await asyncio.gather(
                    self._forward("INFO", process.stdout), self._forward("ERROR", process.stderr)
                )
                exit_code = await process.wait()
            finally:
                serving.cancel()
                await asyncio.wait([serving])
        if complaint.startswith(FAILURE_PREFIX):
            raise ToolError(complaint.strip())
        return exit_code

    async def _serve_port(self, channel: socket.socket) -> None:
        """The runnable has a network of its own, in which the launcher opens our port for us."""
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(channel, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(channel)
        with suppress(ConnectionError):
            for descriptor in socket.recv_fds(channel, 1, 1)[1]:
                with socket.socket(fileno=descriptor) as listener:
                    await self._serve(listener)

    async def _forward(self, severity: str, stream: asyncio.StreamReader | None) -> str:
        """Pass a stream on in whole lines, and return how it began."""
        assert stream is not None
        decoder, rest, first = codecs.getincrementaldecoder("utf-8")("replace"), "", ""
        while data := await stream.read(MAX_LINE_CHARACTERS):
            text = rest + decoder.decode(data)
            end = len(text) if len(text) > MAX_LINE_CHARACTERS else text.rfind("\n") + 1
            first, rest = first or text, text[end:]
            self._on_output(severity, text[:end])
        self._on_output(severity, rest + decoder.decode(b"", final=True))
        return first
