"""A fake after 1,000 worlds have come and gone, beside itself before them."""

import json
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing

from benchmarks.batch import run_a_job
from benchmarks.support import MIB, Row, process_of
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fake import served_fake
from mountproof.runtime.run_directory import RunDirectory

WORLDS = 1_000
WARM_UP = 50
"""A fake imports its libraries and fills its caches in its first worlds."""
Use = Callable[[RemoteWorld], object]


def rows() -> Iterator[Row]:
    uses: dict[str, Use] = {"batch": run_a_job, "datawarp": _make_buffer, "winvolume": _ask_space}
    for fake, use in uses.items():
        with served_fake(fake) as run_directory:
            memory_before, disk_before = _after(WARM_UP, run_directory, fake, use)
            memory, disk = _after(WORLDS, run_directory, fake, use)
        yield Row(f"{fake} after 1,000 worlds / before: memory", memory, memory_before, "MiB", 1.05)
        yield Row(f"{fake} after 1,000 worlds / before: disk", disk, disk_before, "KiB", 1)


def _after(worlds: int, run_directory: RunDirectory, fake: str, use: Use) -> tuple[float, float]:
    for _ in range(worlds):
        with closing(RemoteWorld(run_directory, fake, {})) as world:
            use(world)
    blocks = sum(path.lstat().st_blocks for path in run_directory.fake_directory(fake).rglob("*"))
    return process_of(run_directory, fake).memory_info().rss / MIB, blocks / 2


def _make_buffer(world: RemoteWorld) -> None:
    world.call("plant", token="alpha", capacity="1GiB", owner=1001, files={"data": "x" * 10_000})
    subprocess.run([world.environment["DWSTAT"], "most"], check=True, stdout=subprocess.DEVNULL)


def _ask_space(world: RemoteWorld) -> None:
    world.call("make_directory", path=r"C:\Execute")
    address = ("127.0.0.1", int(world.environment["MOUNTPROOF_WINVOLUME_PORT"]))
    with socket.create_connection(address) as connection, connection.makefile("rb") as replies:
        for message in (
            {"call": "hello", "secret": world.secret, "interface": "json"},
            {"call": "GetDiskFreeSpaceEx", "path": "C:\\"},
        ):
            connection.sendall(json.dumps(message).encode() + b"\n")
            if not json.loads(replies.readline())["result"]:
                raise RuntimeError(f"{message['call']} failed")
