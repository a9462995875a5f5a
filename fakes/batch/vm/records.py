"""A VM with its disks and mounts, and what runs on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from mountproof.fakes.batch.config import Content
from mountproof.fakes.batch.containers.container import Container
from mountproof.fakes.batch.storage.buckets import Bucket
from mountproof.fakes.batch.timers import Action
from mountproof.fakes.batch.vm.nfs import Export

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
    is_built_in: bool = False


@dataclass(eq=False, slots=True)
class Mount:
    path: str
    options: list[str]
    read_only: bool
    disk: Disk | None = None
    replays_journal: bool = True
    bucket: Bucket | None = None
    export: Export | None = None
    prefix: str = ""
    """The folder of the bucket or export that is mounted, with a slash at its end."""
    owner: int | None = None
    """The one user, beside root, who may write. None if any may."""
    group: int | None = None
    """A group whose members may write too."""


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
class Runnable:
    """Ready to run on a VM. One of `text`, `path` and `container` is set."""

    vm: Vm
    text: str
    path: str
    container: Container | None
    environment: dict[str, str]
    hosts: list[str]
    on_output: Callable[[str, str], None]
    """Takes a severity and text."""
    on_exit: Callable[[int], None]
    on_shortfall: Callable[[str], None]
    """Called in place of `on_exit`, with the cause, if we lack what the real VM would have."""


class Machines(Protocol):
    """Where scripts and containers really run."""

    async def prepare(self) -> None: ...

    def run(self, runnable: Runnable) -> Action:
        """Start it, and return what kills it."""

    def append(self, vm: Vm, path: str, text: str) -> None:
        """Add to a file on a VM, if the VM is up and the file can be written."""

    def delete(self, vm: Vm) -> None: ...

    def notes(self, vm: Vm) -> dict[str, bytes]:
        """The files in a VM's folder of notes, as they were when its last script ended."""
