"""Tasks that must not outlive their world or their server."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class Tasks:
    """Unlike in a `TaskGroup`, one that fails leaves the others running."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._cancelled = False

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        if self._cancelled:
            task.cancel()
        return task

    async def finish(self) -> None:
        await asyncio.gather(*self._running)

    async def cancel(self) -> None:
        """Later ones too: a connection may be on its way in."""
        self._cancelled = True
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
