"""Buckets and their objects. A VM's thread may read and write them beside the event loop."""

import threading
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.storage.content import Content, Spool
from mountproof.fakes.core.clock import Clock

Json = dict[str, Any]


class Store:
    """What a world's buckets share."""

    def __init__(self, clock: Clock, folder: Path | None = None) -> None:
        self.clock, self.spool = clock, Spool(folder)
        self._generation = 0
        self._lock = threading.Lock()

    def new_generation(self) -> int:
        """Microseconds since 1970, as Google's are, but rising under a frozen clock too."""
        with self._lock:
            self._generation = max(self._generation + 1, int(self.clock.now().timestamp() * 1e6))
            return self._generation


@dataclass(frozen=True, slots=True)
class StoredObject:
    name: str
    content: Content
    generation: int
    created: datetime
    updated: datetime
    settings: Json
    """The members that a client may set, such as `contentType` and `metadata`."""
    metageneration: int = 1
    components: int | None = None
    """How many objects it was composed of."""

    @property
    def is_placeholder(self) -> bool:
        """Whether it stands for a folder."""
        return self.name.endswith("/") and not self.content.size


@dataclass(eq=False, slots=True)
class Bucket:
    name: str
    store: Store
    requester_pays: bool = False
    objects: dict[str, StoredObject] = field(default_factory=dict)
    settings: Json = field(default_factory=dict)
    metageneration: int = 1
    created: datetime = field(init=False)
    updated: datetime = field(init=False)

    def __post_init__(self) -> None:
        self.created = self.updated = self.store.clock.now()

    def put(
        self, name: str, content: Content, settings: Json, components: int | None = None
    ) -> StoredObject:
        now, generation = self.store.clock.now(), self.store.new_generation()
        stored = StoredObject(name, content, generation, now, now, settings, 1, components)
        self.objects[name] = stored
        return stored

    def below(self, prefix: str) -> dict[str, StoredObject]:
        return {name: each for name, each in self.objects.copy().items() if name.startswith(prefix)}

    def files(self) -> dict[str, bytes]:
        return {
            name: b"".join(each.content.chunks())
            for name, each in self.below("").items()
            if not each.is_placeholder
        }


def buckets_of(config: BatchConfig, store: Store) -> dict[str, Bucket]:
    buckets = {}
    for name, each in config.buckets.items():
        bucket = buckets[name] = Bucket(name, store, each.requester_pays)
        for path, text in each.files.items():
            bucket.put(path, store.spool.save([text.encode()]), {})
    return buckets
