"""The points in a job's life at which a fault can hold it or fail it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mountproof.fakes.batch.jobs.records import JobRecord
from mountproof.fakes.batch.timers import Action, Timers
from mountproof.fakes.core.faults import Fault, Faults
from mountproof.fakes.core.journal import Journal


@dataclass
class Stages:
    faults: Faults
    timers: Timers
    journal: Journal
    _held: list[tuple[Fault, Action]] = field(default_factory=list)

    def reach(
        self, stage: str, record: JobRecord, go_on: Callable[[Fault | None], None], **where: int
    ) -> None:
        """Go on, with the fault that fails this stage if any, once no fault holds the job."""
        fault = self.faults.take(stage, {"job": record.id, **where})
        if fault and fault.kind == "hold":
            self._held.append((fault, lambda: self.reach(stage, record, go_on, **where)))
            self.journal.record(
                "held", f"{record.id} at {stage}", job=record.id, stage=stage, **where
            )
        else:
            go_on(fault)

    def release(self) -> None:
        """Let each job go on whose hold has been lifted."""
        held, self._held = self._held, []
        for fault, go_on in held:
            if self.faults.has_let_go(fault):
                self.timers.after(0, go_on)
            else:
                self._held.append((fault, go_on))
