"""A scratch disk, which a backend finds through SCRATCH_ROOT."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mountproof.authoring import OpenWorld, Service, World, WorldConfig, control


class Disk(World):
    @control
    def folders(self) -> list[str]:
        return sorted(path.name for path in (self.workspace / "scratch").iterdir())


class DiskService(Service):
    @asynccontextmanager
    async def open(self, config: Mapping[str, Any], workspace: Path) -> AsyncIterator[OpenWorld]:
        root = workspace / "scratch"
        root.mkdir()
        root.chmod(0o777)  # The fake and the backend may be two users.
        yield OpenWorld(Disk(WorldConfig(**config), workspace), {"SCRATCH_ROOT": str(root)})


SERVICE = DiskService
