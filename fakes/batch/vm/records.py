"""A VM with its disks and mounts, and a script to run on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from mountproof.fakes.batch.config import Content
from mountproof.fakes.batch.storage.buckets import Bucket
from mountproof.fakes.batch.timers import Action

HOSTS_FILE = "/run/batch/hosts"


@dataclass(eq=False, slots=True)
class Disk:
    device_name: str
    kind: str
    """`blank`, `image`, `snapshot`, `existing` or `local-ssd`."""
    source: str
    type: str
    size_gb: int
    content: Content | None
    """None when no device appeared on the VM."""


@dataclass(eq=False, slots=True)
class Mount:
    path: str
    options: list[str]
    read_only: bool
    disk: Disk | None = None
    replays_journal: bool = True
    bucket: Bucket | None = None
    prefix: str = ""


@dataclass(eq=False, slots=True)
class Vm:
    id: int
    zone: str
    disks: dict[str, Disk] = field(default_factory=dict)
    mounts: list[Mount] = field(default_factory=list)
    mount_error: str | None = None
    deleted: bool = False

    @property
    def name(self) -> str:
        return f"zones/{self.zone}/instances/{self.id}"


@dataclass(frozen=True)
class Script:
    """A script runnable, ready to run on a VM. One of `text` and `path` is set."""

    vm: Vm
    text: str
    path: str
    environment: dict[str, str]
    hosts: list[str]
    on_output: Callable[[str, str], None]
    """Takes a severity and text."""
    on_exit: Callable[[int], None]


class Machines(Protocol):
    """Where scripts really run."""

    async def prepare(self) -> None: ...

    def run(self, script: Script) -> Action:
        """Start a script, and return what kills it."""

    def delete(self, vm: Vm) -> None: ...

    def notes(self, vm: Vm) -> dict[str, bytes]:
        """The files in a VM's folder of notes, as they were when its last script ended."""
