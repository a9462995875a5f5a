"""A world's socket, at the moment when the world closes."""

import asyncio
import socket

import pytest

from mountproof.fakes.datawarp.client import pack
from mountproof.fakes.datawarp.config import DataWarpConfig
from mountproof.fakes.datawarp.service import serve
from mountproof.fakes.datawarp.world import DataWarpWorld


@pytest.mark.parametrize("turns", range(8))
def test_a_call_that_arrives_as_the_world_closes_does_not_outlive_it(tmp_path, monkeypatch, turns):
    world = DataWarpWorld(DataWarpConfig(faults=[{"call": "dwstat", "kind": "hang"}]), tmp_path)
    monkeypatch.chdir(tmp_path)

    async def let_the_loop_turn(times):
        for _ in range(times):
            await asyncio.sleep(0)

    async def tasks_left(caller):
        async with serve(world):
            caller.connect("datawarp/socket")
            caller.sendall(pack([world.secret.encode(), b"dwstat", b"0"]))
            await let_the_loop_turn(turns)
        await let_the_loop_turn(20)
        return asyncio.all_tasks() - {asyncio.current_task()}

    with socket.socket(socket.AF_UNIX) as caller:
        assert asyncio.run(tasks_left(caller)) == set()
