"""Pools, and the sessions that take space from them."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import NamedTuple

from mountproof.fakes.core.clock import Clock
from mountproof.fakes.datawarp.config import FirstIds, PoolConfig
from mountproof.fakes.datawarp.directives import BufferRequest, check_name
from mountproof.fakes.datawarp.errors import DataWarpError, PoolFullError
from mountproof.fakes.datawarp.sizes import format_size


class Pool:
    """`quantity` and `free` count granules."""

    def __init__(self, name: str, config: PoolConfig) -> None:
        self.name = name
        self.units = config.units
        self.granularity = config.granularity
        self.quantity = config.size // config.granularity
        self.free = self.quantity - config.granules(config.used)
        self._config = config

    def allocate(self, size: int) -> int:
        granules = self._config.buffer_granules(size)
        if granules > self.free:
            free = format_size(self.free * self.granularity)
            raise PoolFullError(
                f"insufficient capacity in {self.name}: {format_size(size)} wanted, {free} free"
            )
        self.free -= granules
        return granules * self.granularity

    def release(self, size: int) -> None:
        self.free += size // self.granularity


@dataclass
class Instance:
    """The space of one buffer, with a configuration for each access mode."""

    id: int
    pool: Pool
    size: int
    type: str
    configurations: dict[str, int]
    activations: int = 0


class Identity(NamedTuple):
    """Which program asked for a session, and for whom."""

    creator: str
    owner: int
    group: int | None = None


@dataclass
class Session:
    id: int
    token: str
    identity: Identity
    created: datetime
    persistent: bool
    request: BufferRequest
    instance: Instance | None
    nodes: list[str] = field(default_factory=list)
    active: list[Instance] | None = None
    """What is mounted for this job, from `pre_run` until `post_run`."""
    was_mounted: bool = False

    def activate(self, instances: list[Instance], nodes: list[str]) -> None:
        self.deactivate()
        self.active, self.nodes, self.was_mounted = instances, nodes, True
        for instance in instances:
            instance.activations += 1

    def deactivate(self) -> None:
        for instance in self.active or ():
            instance.activations -= 1
        self.active, self.nodes = None, []


class Allocator:
    def __init__(self, pools: dict[str, PoolConfig], first: FirstIds, clock: Clock) -> None:
        self.pools = {name: Pool(name, config) for name, config in pools.items()}
        self.sessions: dict[str, Session] = {}
        self._clock = clock
        self._session_ids = count(first.session)
        self._instance_ids = count(first.instance)
        self._configuration_ids = count(first.configuration)

    def pool(self, name: str | None) -> Pool:
        if name is None:
            return next(iter(self.pools.values()))
        if name not in self.pools:
            raise DataWarpError(f"pool {name[:40]!r} not found")
        return self.pools[name]

    def session(self, token: str) -> Session:
        if token not in self.sessions:
            # Slurm forgives these words, and no others, from data_in, data_out and teardown.
            raise DataWarpError(f"No matching session: token not found: {token[:100]}")
        return self.sessions[token]

    def reservation(self, name: str) -> Instance | None:
        session = self.sessions.get(name)
        return session.instance if session and session.persistent else None

    def open(
        self, token: str, identity: Identity, request: BufferRequest, *, persistent: bool
    ) -> Session:
        if check_name(token) in self.sessions:
            raise DataWarpError(f"a session with token {token} already exists")
        if persistent and not request.size:
            raise DataWarpError("capacity must be above zero")
        instance = self._allocate(request) if request.size else None
        number, now = next(self._session_ids), self._clock.now()
        session = Session(number, token, identity, now, persistent, request, instance)
        self.sessions[token] = session
        return session

    def close(self, token: str) -> Session:
        session = self.session(token)
        session.deactivate()
        if session.instance:
            session.instance.pool.release(session.instance.size)
        return self.sessions.pop(token)

    def _allocate(self, request: BufferRequest) -> Instance:
        pool = self.pool(request.pool)
        if request.units != pool.units:
            raise DataWarpError(f"pool {pool.name} counts {pool.units}, not {request.units}")
        size = pool.allocate(request.size)
        configurations = {mode: next(self._configuration_ids) for mode in request.access}
        return Instance(next(self._instance_ids), pool, size, request.type, configurations)
