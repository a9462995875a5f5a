"""The model's first layer: the Google Cloud project around Batch, its time and its faults."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from mountproof.fakes.batch.agenda import Action, Agenda
from mountproof.fakes.batch.config import BatchConfig, Content, check_fault
from mountproof.fakes.batch.messages import Message
from mountproof.fakes.batch.records import Bucket, JobRecord, LogLine, Vm
from mountproof.fakes.core.faults import Fault
from mountproof.fakes.core.world import World, control

PROJECT_NUMBER = "123456789012"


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


class Project(World):
    def __init__(
        self, config: BatchConfig, workspace: Path, machines: Machines | None = None
    ) -> None:
        super().__init__(config, workspace)
        self.config = config
        self.machines = machines
        """Without any, scripts get a scripted outcome as containers do."""
        self.agenda = Agenda(self.clock)
        self.project = config.project
        self.snapshot_access = config.snapshot_access
        self.sources: dict[str, Content] = {}
        """Snapshots, images and existing disks, by their relative URL."""
        self.buckets: dict[str, Bucket] = {}
        self.outcomes = [outcome.model_copy() for outcome in config.outcomes]
        self.log_lines: list[LogLine] = []
        self.closed = False
        self._held: list[tuple[Fault, Action]] = []
        self.add_resources(config)

    def add_resources(self, config: BatchConfig) -> None:
        for name, content in config.snapshots.items():
            self.sources[self.global_url("snapshots", name)] = content
        for name, content in config.images.items():
            self.sources[self.global_url("images", name)] = content
        for name, disk in config.disks.items():
            self.sources[self.disk_url(name, disk.zone)] = disk
        for name, bucket in config.buckets.items():
            objects = {path: text.encode() for path, text in bucket.files.items()}
            self.buckets[name] = Bucket(name, objects, bucket.requester_pays)

    def close(self) -> None:
        self.closed = True
        self.journal.record("world closed")

    @property
    def zone(self) -> str:
        return f"{self.config.location}-a"

    def global_url(self, collection: str, name: str) -> str:
        return f"projects/{self.project}/global/{collection}/{name}"

    def disk_url(self, name: str, zone: str | None) -> str:
        return f"projects/{self.project}/zones/{zone or self.zone}/disks/{name}"

    def resolve(self, reference: str, scope: str) -> str:
        """The relative URL of a Compute resource given by full URL, partial URL or name."""
        path = reference.split("/compute/v1/")[-1]
        if path.startswith("projects/"):
            return path.replace(f"projects/{PROJECT_NUMBER}/", f"projects/{self.project}/", 1)
        return f"projects/{self.project}/{path if '/' in path else f'{scope}/{path}'}"

    def stamp(self, timestamp: Message) -> None:
        timestamp.FromDatetime(self.agenda.now())
        # Google's times have a fraction, and dsub counts on it. A frozen clock's may not.
        timestamp.nanos = timestamp.nanos or 1

    def reach_stage(
        self, stage: str, record: JobRecord, go_on: Callable[[Fault | None], None], **where: int
    ) -> None:
        """Go on, with the fault that fails this stage if any, once no fault holds the job."""
        fault = self.faults.take(stage, {"job": record.id, **where})
        if fault and fault.kind == "hold":
            self._held.append((fault, lambda: self.reach_stage(stage, record, go_on, **where)))
            self.journal.record(
                "held", f"{record.id} at {stage}", job=record.id, stage=stage, **where
            )
        else:
            go_on(fault)

    @control
    def inject(self, call: str, kind: str = "fail", **details: Any) -> None:
        self.faults.add(check_fault(Fault(call=call, kind=kind, **details)))

    @control
    def lift(self, call: str, kind: str | None = None) -> None:
        super().lift(call, kind)
        held, self._held = self._held, []
        for fault, go_on in held:
            if self.faults.has_let_go(fault):
                self.agenda.after(0, go_on)
            else:
                self._held.append((fault, go_on))
        self.agenda.run_due()

    @control
    def advance(self, seconds: float) -> None:
        self.agenda.run_due()
        super().advance(seconds)
        self.agenda.run_due()
        self.agenda.on_change()
