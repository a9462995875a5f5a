"""The keys of a DataWarp world file."""

from pathlib import PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from mountproof.fakes.core.faults import Fault
from mountproof.fakes.core.files import check_files_can_coexist
from mountproof.fakes.core.world import Settings, WorldConfig
from mountproof.fakes.datawarp.sizes import GbMeaning, Units, parse_size

FUNCTIONS = (
    *("pools", "show_instances", "show_sessions", "show_configurations"),
    *("job_process", "create_persistent", "setup", "data_in", "real_size"),
    *("paths", "pre_run", "post_run", "data_out", "teardown"),
)
FAULT_KINDS = dict.fromkeys(
    (*FUNCTIONS, "dwstat"), ("fail", "hold", "hang", "malformed", "crash", "late")
)
PHASES = ("new", "set-up", "mounted")
"""How far the session of a call's token has come. Unmounting does not take it back."""
NAME_PATTERN = r"^[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}$"


def _to_bytes(value: object) -> object:
    return parse_size(value) if isinstance(value, str) else value


def _inside_buffer(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        raise ValueError(f"{name!r} is not a relative path inside the buffer")
    return name


def check_fault(fault: Fault) -> Fault:
    fault.check_names(FAULT_KINDS, when=("token", "hurry", "phase", "job"))
    if not isinstance(fault.when.get("token", ""), str):
        raise ValueError("when.token must be a string: put it in quotes")
    if fault.when.get("phase", "new") not in PHASES:
        raise ValueError(f"when.phase must be one of {', '.join(PHASES)}")
    if not 0 <= (fault.code or 0) <= 255:
        raise ValueError("code must be an exit status, from 0 to 255")
    return fault


Size = Annotated[int, Field(ge=0, strict=True), BeforeValidator(_to_bytes)]
Name = Annotated[str, Field(pattern=NAME_PATTERN)]


class PoolConfig(Settings):
    size: Size = 2**40
    granularity: Size = 2**30
    used: Size = 0
    """Space held by sessions that the caller cannot see."""
    equalize_fragments: PositiveInt = 1
    """A buffer takes a multiple of this many granules, which `pools` does not reveal."""
    units: Units = "bytes"
    """What the other keys count. A pool of nodes takes only capacities such as 2N."""

    @model_validator(mode="after")
    def _holds_a_granule(self) -> Self:
        if not 0 < self.granularity <= self.size:
            raise ValueError("granularity must be above zero and at most the size")
        if self.used > self.size - self.size % self.granularity:
            raise ValueError("used must be at most the size")
        return self

    def granules(self, size: int) -> int:
        return -(-size // self.granularity)

    def buffer_granules(self, size: int) -> int:
        # DataWarp allocates whole granules: 200 GB took 212.91 GiB in Slurm ticket 2624.
        return -(-self.granules(size) // self.equalize_fragments) * self.equalize_fragments


class BufferConfig(Settings):
    """A buffer made behind the workload manager's back."""

    capacity: Size = 2**30
    owner: NonNegativeInt = 0
    pool: str | None = None
    files: dict[Annotated[str, AfterValidator(_inside_buffer)], str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _files_can_coexist(self) -> Self:
        check_files_can_coexist(self.files)
        return self


class FirstIds(Settings):
    session: PositiveInt = 1
    instance: PositiveInt = 1
    configuration: PositiveInt = 1


class Dialect(Settings):
    """How DataWarp releases differ."""

    paths_dialect: Literal["ok", "job-file-valid", "silent"] = "ok"
    listing_dialect: Literal["json", "python2"] = "json"
    gb: GbMeaning = "decimal"
    real_size: bool = True


class DataWarpConfig(WorldConfig, Dialect):
    pools: dict[Name, PoolConfig] = Field(default={"wlm_pool": PoolConfig()}, min_length=1)
    buffers: dict[Name, BufferConfig] = Field(default_factory=dict)
    first_ids: FirstIds = FirstIds()
    faults: list[Annotated[Fault, AfterValidator(check_fault)]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _buffers_fit(self) -> Self:
        taken = {name: pool.granules(pool.used) for name, pool in self.pools.items()}
        for name, buffer in self.buffers.items():
            pool_name = buffer.pool or next(iter(self.pools))
            if pool_name not in self.pools:
                raise ValueError(f"buffers.{name}.pool: there is no pool {pool_name!r}")
            pool = self.pools[pool_name]
            taken[pool_name] += pool.buffer_granules(buffer.capacity)
            if not buffer.capacity or taken[pool_name] > pool.size // pool.granularity:
                raise ValueError(f"buffers.{name}.capacity: must be above zero and fit its pool")
        return self
