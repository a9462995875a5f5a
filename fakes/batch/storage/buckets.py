"""Buckets and their objects."""

from dataclasses import dataclass, field

from mountproof.fakes.batch.config import BatchConfig

MAX_OBJECT_BYTES = 64 << 20


@dataclass(eq=False, slots=True)
class Upload:
    name: str
    data: bytearray = field(default_factory=bytearray)


@dataclass(eq=False, slots=True)
class Bucket:
    name: str
    objects: dict[str, bytes]
    requester_pays: bool = False
    uploads: dict[str, Upload] = field(default_factory=dict)


def buckets_of(config: BatchConfig) -> dict[str, Bucket]:
    return {
        name: Bucket(
            name, {path: text.encode() for path, text in each.files.items()}, each.requester_pays
        )
        for name, each in config.buckets.items()
    }
