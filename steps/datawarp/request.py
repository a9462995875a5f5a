"""What a job's directives ask for, read independently of the backend."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mountproof.fakes.datawarp.directives import BufferRequest, parse_directives
from mountproof.fakes.datawarp.errors import DataWarpError
from mountproof.fakes.datawarp.sizes import GbMeaning


@dataclass(frozen=True)
class Space:
    sizes: frozenset[int]
    """In bytes. A backend whose GB is binary towards DataWarp may read a script's either way."""
    pool: str
    access: tuple[str, ...] = ("striped",)
    type: str = "scratch"


@dataclass(frozen=True)
class Request:
    buffer: Space | None = None
    has_swap: bool = False
    creates: Mapping[str, Space] = field(default_factory=dict)
    destroys: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    stages_in: bool = False
    stages_out: bool = False


def read_request(body: str, default_pool: str, gb: GbMeaning) -> Request | None:
    """None for invalid directives."""
    text = body.replace("#BB", "#DW")
    try:
        found, as_site = parse_directives(text), parse_directives(text, gb)
    except DataWarpError:
        return None

    def space(asked: BufferRequest, otherwise: BufferRequest) -> Space:
        sizes = frozenset({asked.size, otherwise.size})
        return Space(sizes, asked.pool or default_pool, asked.access, asked.type)

    return Request(
        buffer=space(own, as_site.job_buffer or own) if (own := found.job_buffer) else None,
        has_swap="#DW swap" in body,
        creates={name: space(it, as_site.creates[name]) for name, it in found.creates.items()},
        destroys=tuple(found.destroys),
        uses=tuple(found.uses),
        stages_in=bool(found.stage_in),
        stages_out=bool(found.stage_out),
    )
