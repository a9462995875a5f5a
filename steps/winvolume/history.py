"""What happened in one scenario, as plain data for the laws."""

from collections.abc import Mapping
from dataclasses import dataclass

from mountproof.catalog.protocol import State


@dataclass(frozen=True)
class Trace:
    """What a job's script has written to its marker."""

    runs: int
    finished: bool
    """It reached its exit, or its last line."""
    overran: bool
    """It ran a line after its exit."""
    below_execute: bool
    in_execute: bool
    """Its current directory was EXECUTE itself."""
    used_before: bool
    """It found another job's file in its current directory."""
    wrote: bool
    """It read back what it had last written to a file there."""


@dataclass(frozen=True)
class JobRecord:
    name: str
    execute: str
    exit_status: int
    trace: Trace
    states: tuple[State, ...]
    """Each that was reported, in order."""
    rejected: bool = False
    cancelled: bool = False
    stopped: bool = False
    """It was seen to end as cancelled while its script could not yet have finished."""
    succeeded_early: bool = False
    """It was reported to have succeeded while its script had yet to finish."""
    lost_drive: bool = False
    leftover: str | None = None
    """A file of its own below EXECUTE. None too once its node has been replaced."""
    lost_file_beside_execute: bool = False


@dataclass(frozen=True)
class Offer:
    """Of all the slots on one volume at one time, in bytes."""

    volume: str
    slots: Mapping[int, int]
    usable: int
    """What the volume has available, less the reserve."""


@dataclass(frozen=True)
class History:
    jobs: tuple[JobRecord, ...] = ()
    offers: tuple[Offer, ...] = ()
    """Each is held against the most that its volume had under that node, which may measure once."""
