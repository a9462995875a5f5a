"""A pytest plugin: the fake DataWarp inside a vendor's own tests, with no container."""

import asyncio
import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from mountproof.fakes.core.background import background_loop, bound_to, entered_on, run_on
from mountproof.fakes.core.journal import Entry
from mountproof.fakes.core.service import until
from mountproof.fakes.datawarp.config import DataWarpConfig
from mountproof.fakes.datawarp.service import serve
from mountproof.fakes.datawarp.world import DataWarpWorld


class DataWarp:
    """A world served by a thread. Its methods are safe while commands are running."""

    def __init__(
        self, world: DataWarpWorld, environment: dict[str, str], loop: asyncio.AbstractEventLoop
    ) -> None:
        self.workspace = world.workspace
        self.journal = world.journal
        self.environment = environment
        self._world = world
        self._loop = loop
        self.inject = bound_to(loop, world.inject)
        self.lift = bound_to(loop, world.lift)
        self.speak = bound_to(loop, world.speak)
        self.set_pool = bound_to(loop, world.set_pool)
        self.plant = bound_to(loop, world.plant)
        self.remove = bound_to(loop, world.remove)
        self.sessions = bound_to(loop, world.sessions)
        self.free_bytes = bound_to(loop, world.free_bytes)

    def run(self, program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [Path(self.environment["PATH"], program), *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    def wait_for(self, function: str, event: str = "done", timeout: float = 30) -> None:
        """Block until the journal shows that event for a call of `function`."""

        def matches(entry: Entry) -> bool:
            return (entry.data.get("function"), entry.data.get("event")) == (function, event)

        waiting = until(self._world, lambda: any(map(matches, self.journal.entries)))
        run_on(self._loop, waiting, timeout)


@contextlib.contextmanager
def running_datawarp(workspace: Path, **config: Any) -> Iterator[DataWarp]:
    """Serve a world whose world file would hold `config`."""
    world = DataWarpWorld(DataWarpConfig(**config), workspace)
    with background_loop("datawarp fake") as loop, entered_on(loop, serve(world)) as opened:
        yield DataWarp(world, opened.environment, loop)


@pytest.fixture
def datawarp_world() -> dict[str, Any]:
    """Override this to give `fake_datawarp` the keys of a world file."""
    return {}


@pytest.fixture
def datawarp(
    datawarp_world: dict[str, Any], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> Iterator[DataWarp]:
    """Another name for `fake_datawarp`. It does the work, so it can be imported without that."""
    with running_datawarp(tmp_path, **datawarp_world) as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value, prepend=os.pathsep if name == "PATH" else None)
        yield fake


@pytest.fixture
def fake_datawarp(datawarp: DataWarp) -> DataWarp:
    """A fresh world in `tmp_path`, with `dw_wlm_cli` and `dwstat` on the PATH."""
    return datawarp
