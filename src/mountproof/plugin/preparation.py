"""What must exist before the first scenario: the images, and the run's residents."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import pytest

from mountproof.backend import Backend
from mountproof.console import say
from mountproof.driver_program import fork_server
from mountproof.errors import HarnessError
from mountproof.runtime.fake import RunningFake
from mountproof.runtime.program import Runtime
from mountproof.runtime.resident import Resident
from mountproof.runtime.stage import Stage


class Images(NamedTuple):
    """Tags. The process runtime has none."""

    fakes: str | None
    by_backend: dict[str, str]


def ensure_images(backends: Collection[Backend], runtime: Runtime) -> Images:
    if runtime == "process":
        for backend in backends:
            if backend.file.image:
                raise HarnessError(f"{backend.argument}: key `image` needs the container runtime")
        return Images(None, {})
    from mountproof.runtime.images import ensure_image, fakes_build

    wanted = {backend.name: backend.file.image or backend.build for backend in backends}
    return Images(
        ensure_image(fakes_build(), say),
        {name: ensure_image(image, say) for name, image in wanted.items() if image},
    )


def start_residents(
    backends: Collection[Backend], stage: Stage, images: Images, config: pytest.Config
) -> Future[None]:
    """In the background. They stop when pytest ends."""
    names = {backend.suite.fake for backend in backends}
    preloading = {backend.identity: backend for backend in backends if backend.file.preload}
    fakes = [RunningFake(name, stage, images.fakes) for name in names]
    servers = [fork_server(it, stage, images.by_backend.get(it.name)) for it in preloading.values()]
    starter = ThreadPoolExecutor(1)
    # A server's container may join its fake's network, so it starts later and stops sooner.
    config.add_cleanup(lambda: _in_waves(Resident.stop, servers, fakes))
    config.add_cleanup(starter.shutdown)
    return starter.submit(_in_waves, lambda resident: resident.start(), fakes, servers)


def _in_waves(action: Callable[[Resident], None], *waves: Sequence[Resident]) -> None:
    for wave in waves:
        with ThreadPoolExecutor() as pool:
            list(pool.map(action, wave))
