"""Serves one Batch world from a thread of the calling process."""

import asyncio
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mountproof.fakes.batch.parts import STANDARD_PARTS, Parts
from mountproof.fakes.batch.service import BatchService
from mountproof.fakes.batch.world import BatchWorld
from mountproof.fakes.core.background import background_loop, bound_to, entered_on, run_on
from mountproof.fakes.core.service import Site, until


@dataclass(frozen=True)
class EmbeddedFake:
    world: BatchWorld
    """It belongs to the fake's thread: reach it through `call` and `wait`."""
    environment: dict[str, str]
    directory: Path
    loop: asyncio.AbstractEventLoop

    @property
    def endpoint(self) -> str:
        return self.environment["MOUNTPROOF_BATCH_ENDPOINT"]

    @property
    def token(self) -> str:
        return self.world.secret

    @property
    def ca_file(self) -> str:
        return self.environment["SSL_CERT_FILE"]

    def call(self, method: str, /, *positional: Any, **arguments: Any) -> Any:
        return bound_to(self.loop, getattr(self.world, method))(*positional, **arguments)

    def wait(self, condition: Callable[[BatchWorld], object], seconds: float) -> None:
        """Wait until something holds of the world, or raise TimeoutError."""
        run_on(self.loop, until(self.world, lambda: condition(self.world)), seconds)


@contextmanager
def serve(
    world_type: type[BatchWorld] = BatchWorld,
    config: Mapping[str, Any] | None = None,
    workspace: Path | None = None,
    service_type: type[BatchService] = BatchService,
    parts: Parts = STANDARD_PARTS,
) -> Iterator[EmbeddedFake]:
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mountproof-")))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        service = service_type(Site(directory, listener.getsockname()[1], [listener], False), parts)
        service.world_type = world_type
        loop = stack.enter_context(background_loop("batch fake"))
        stack.callback(lambda: run_on(loop, service.stop()))
        run_on(loop, service.start())
        world = service.open(config or {}, Path(workspace or directory))
        opened = stack.enter_context(entered_on(loop, world))
        assert isinstance(opened.world, BatchWorld)
        yield EmbeddedFake(opened.world, opened.environment, directory, loop)
