"""What a fake provides so that it can be served, and what its transports wait with."""

import asyncio
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mountproof.fakes.core.world import World


@dataclass(frozen=True)
class Site:
    """Where a fake runs."""

    directory: Path
    """Private to the fake, and removed when it ends. No backend sees it."""
    port: int
    """The one TCP port on 127.0.0.1 at which backends reach the fake."""
    listeners: list[socket.socket]
    """Sockets that listen on that port: the host's, an isolated network's, and the container's."""
    containerized: bool


@dataclass(frozen=True)
class OpenWorld:
    world: World
    environment: dict[str, str]
    """What points a backend at the world. PATH goes in front of the backend's own."""


class Service(ABC):
    """A fake's transports. `fakes/NAME/service.py` names its subclass `SERVICE`."""

    def __init__(self, site: Site) -> None:
        self.site = site

    async def start(self) -> None:  # noqa: B027
        """Start what all worlds share, such as servers on `site.listeners`."""

    @abstractmethod
    def open(
        self, config: Mapping[str, Any], workspace: Path
    ) -> AbstractAsyncContextManager[OpenWorld]:
        """Serve one world, and on leaving let go of all it holds. The caller owns `workspace`."""


async def until(world: World, condition: Callable[[], object]) -> None:
    """Wait for `condition`, testing it after each entry in the world's journal."""
    changed = asyncio.Event()
    world.journal.listeners.add(changed.set)
    try:
        while not condition():
            await changed.wait()
            changed.clear()
    finally:
        world.journal.listeners.discard(changed.set)
