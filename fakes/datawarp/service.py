"""Serves each world on a Unix socket in its workspace."""

import asyncio
import contextlib
import hmac
import os
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

from mountproof.fakes.core.faults import Fault
from mountproof.fakes.core.files import remove_tree
from mountproof.fakes.core.service import OpenWorld, Service, until
from mountproof.fakes.core.tasks import Tasks
from mountproof.fakes.datawarp import commands
from mountproof.fakes.datawarp.arguments import Call
from mountproof.fakes.datawarp.client import pack, unpack
from mountproof.fakes.datawarp.config import DataWarpConfig
from mountproof.fakes.datawarp.functions import Reply
from mountproof.fakes.datawarp.world import DataWarpWorld

MAX_REQUEST_BYTES = 20 * 2**20
MAX_ARGUMENTS = 100
BACKLOG = 1024


class DataWarpService(Service):
    def open(
        self, config: Mapping[str, Any], workspace: Path
    ) -> contextlib.AbstractAsyncContextManager[OpenWorld]:
        return serve(DataWarpWorld(DataWarpConfig.model_validate(config), workspace))


SERVICE = DataWarpService


@contextlib.asynccontextmanager
async def serve(world: DataWarpWorld) -> AsyncIterator[OpenWorld]:
    home = world.functions.storage.root
    callers = Tasks()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = callers.spawn(_converse(world, reader, writer))
        task.add_done_callback(lambda _: writer.close())

    with contextlib.ExitStack() as stack:
        stack.callback(remove_tree, home)
        descriptor = os.open(home, os.O_PATH)
        stack.callback(os.close, descriptor)
        address = f"/proc/self/fd/{descriptor}/socket"
        server = await asyncio.start_unix_server(accept, address, backlog=BACKLOG)
        stack.callback(server.close)
        (home / "socket").chmod(0o666)
        try:
            yield OpenWorld(world, commands.install(home, world.secret))
        finally:
            await callers.cancel()


async def _converse(
    world: DataWarpWorld, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    try:
        request = await _receive(world, reader)
        if isinstance(request, Reply):
            writer.write(_encode(request))
        elif reply := await _answer(world, request, reader):
            writer.write(_encode(reply, request.pathfile))
        await writer.drain()
    except (ConnectionError, asyncio.IncompleteReadError):
        pass  # The caller was killed, as it is after a time-out.
    except Exception as error:
        world.journal.record_gap("dw_wlm_cli", f"a bug in the fake: {error!r}")


async def _receive(world: DataWarpWorld, reader: asyncio.StreamReader) -> Call | Reply:
    size = int.from_bytes(await reader.readexactly(4), "big")
    if size > MAX_REQUEST_BYTES:
        return Reply(1, stderr="the request is too large")
    body = await reader.readexactly(size)
    if not hmac.compare_digest(body[4 : 4 + len(world.secret)], world.secret.encode()):
        return Reply(1, stderr="this command belongs to another world")
    _, program, count, *fields = unpack(body)
    if int(count) > MAX_ARGUMENTS:
        return Reply(2, stderr=f"more than {MAX_ARGUMENTS} arguments")
    arguments, named = fields[: int(count)], fields[int(count) :]
    files = dict(zip(map(os.fsdecode, named[::2]), named[1::2], strict=True))
    return world.parse(program.decode(), [os.fsdecode(word) for word in arguments], files)


async def _answer(world: DataWarpWorld, call: Call, reader: asyncio.StreamReader) -> Reply | None:
    """None if the caller gives up first. A call that is let go meets the next fault, if any."""
    while (fault := world.fault_for(call)) and fault.blocks:
        if not await _waits_out(world, call, fault, reader):
            return None
    if fault is None or fault.kind != "late":
        return world.answer(call, fault)
    reply = world.answer(call)
    return reply if await _waits_out(world, call, fault, reader) else None


async def _waits_out(
    world: DataWarpWorld, call: Call, fault: Fault, reader: asyncio.StreamReader
) -> bool:
    summary = {"hold": "held", "hang": "hangs", "late": "its answer is held"}[fault.kind]
    world.note(call, "blocked", summary)
    if not (has_waited := await _outlasts(world, fault, reader)):
        world.note(call, "abandoned", "killed by its caller")
    return has_waited


async def _outlasts(world: DataWarpWorld, fault: Fault, reader: asyncio.StreamReader) -> bool:
    gone = asyncio.create_task(_until_closed(reader))
    lifted = asyncio.create_task(until(world, lambda: world.faults.has_let_go(fault)))
    try:
        await asyncio.wait([gone, lifted], return_when=asyncio.FIRST_COMPLETED)
        return not gone.done()
    finally:
        gone.cancel()
        lifted.cancel()
        await asyncio.wait([gone, lifted])


async def _until_closed(reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(ConnectionError):
        await reader.read(1)


def _encode(reply: Reply, pathfile: str = "") -> bytes:
    output = [text + "\n" if text else "" for text in (reply.stdout, reply.stderr)]
    written = [] if reply.pathfile is None else [pathfile, reply.pathfile]
    return pack([os.fsencode(text) for text in (str(reply.status), *output, *written)])
