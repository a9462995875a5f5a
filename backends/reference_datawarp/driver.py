"""The controller of the reference workload manager, which is its own driver."""

from __future__ import annotations

import contextlib
import threading
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from mountproof.backends.reference_datawarp.datawarp import CallFailed, DataWarp, Interrupted
from mountproof.backends.reference_datawarp.job import GROUP_OFFSET, NODES, Job, kill
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.request import Reader, Rejected
from mountproof.backends.reference_datawarp.shapes import Shaper
from mountproof.driver import Driver, serve

Part = TypeVar("Part")
Answer = dict[str, Any]

FIRST_UID = 1001
POLL_SECONDS = 0.5


def choose(options: dict[str, Any], part: type[Part]) -> type[Part]:
    """A mutant replaces the one part that it extends."""
    if "mutant" not in options:
        return part
    from mountproof.backends.reference_datawarp.mutants import mutant

    chosen = mutant.choose(options, part)
    return chosen if issubclass(chosen, part) else part


class Controller(Driver):
    """Users are uids in its records and in DataWarp's. Every script runs as the current user."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._numbers = count(1)
        self._threads: list[threading.Thread] = []

    def start(self, workspace: str, options: Answer, settings: Answer) -> Answer:
        self._spool = f"{workspace}/spool"
        Path(self._spool).mkdir(exist_ok=True)
        self._uids = {user: uid for uid, user in enumerate(settings["users"], FIRST_UID)}
        self._datawarp = choose(options, DataWarp)(settings)
        self._reader = choose(options, Reader)(settings)
        self._reader.granularities = self._datawarp.granularities
        self._lifecycle = choose(options, Lifecycle)(self._datawarp, settings)
        self._shaper = choose(options, Shaper)()
        return self._boot()

    def restart(self) -> Answer:
        self._halt()
        return self._boot()

    def fail_over(self) -> Answer:
        self._halt()
        self._datawarp.take_over()
        return self._boot()

    def reconfigure(self, settings: Answer) -> Answer:
        self._reader.reconfigure(settings)
        self._lifecycle.reconfigure(settings)
        return {"ready": True}

    def stop(self) -> None:
        if self._threads:
            self._halt()
        for job in self._jobs.values():
            kill(job.process)

    def site(self) -> Answer:
        gids = {user: uid + GROUP_OFFSET for user, uid in self._uids.items()}
        return {"uids": self._uids, "gids": gids, "nodes": NODES, "gb": "decimal"}

    def submit(
        self, script: str, user: str = "alice", after: str | None = None, **shape: Any
    ) -> Answer:
        try:
            jobs = self._jobs_of(script, user, shape)
        except (Rejected, CallFailed) as refusal:
            return {"rejected": str(refusal)}
        for job in jobs:
            job.after = self._jobs[after] if after else None
            job.nodes = NODES[: shape.get("nodes", 1)]
            job.wants_mail = shape.get("mail", False)
            job.siblings = jobs
        for job in jobs:
            self._jobs[job.id] = job
            self._spawn(self._lifecycle.work, job)
        return {"job": jobs[0].id}

    def parts(self, job: str) -> Answer:
        return {"jobs": [part.id for part in self._jobs[job].siblings]}

    def mail(self, job: str) -> Answer:
        return {"staged_out": self._jobs[job].mails}

    def usage(self) -> Answer:
        return self._datawarp.usage()

    def status(self, job: str) -> Answer:
        if self._datawarp.crash:
            return {"down": self._datawarp.crash}
        return self._jobs[job].status()

    def cancel(self, job: str) -> None:
        self._order(self._jobs[job], "cancel")

    def hurry(self, job: str) -> None:
        self._order(self._jobs[job], "hurry")

    def requeue(self, job: str) -> None:
        self._order(self._jobs[job], "requeue")

    def release(self, job: str) -> None:
        with self._datawarp.changed:
            self._jobs[job].release()
            self._datawarp.changed.notify_all()

    def buffers(self, user: str) -> Answer:
        self._datawarp.read_sessions()
        owners, viewer = self._datawarp.owners, self._uids[user]
        shown = [token for token in owners if self._reader.may_see(viewer, owners[token])]
        return {"text": "".join(f"{token} of uid {owners[token]}\n" for token in shown)}

    def _jobs_of(self, script: str, user: str, shape: Answer) -> list[Job]:
        """An interactive job differs from a batch job only in its client."""
        if "buffer" in shape:
            script = self._shaper.with_buffer(script, shape["buffer"])
        if "tasks" in shape:
            numbers = [str(next(self._numbers)) for _ in range(shape["tasks"])]
            jobs = []
            for task, number in enumerate(numbers):
                jobs.append(self._accept(number, script, user, A=numbers[0], a=str(task)))
                jobs[-1].task = task
            return jobs
        scripts = [script, *map(self._shaper.component, shape.get("components", ()))]
        first, *others = (self._accept(str(next(self._numbers)), it, user) for it in scripts)
        for other in others:
            other.leader = first
        return [first, *others]

    def _accept(self, number: str, script: str, user: str, **symbols: str) -> Job:
        script = self._shaper.fill_in(script, {"j": number, "u": user, **symbols})
        path = f"{self._spool}/{number}.sh"
        Path(path).write_text(script, "utf-8")
        job = Job(number, self._uids[user], path, self._reader.read(script, user))
        self._lifecycle.validate(job)
        return job

    def _order(self, job: Job, order: str) -> None:
        with self._datawarp.changed:
            for each in self._lifecycle.reached_by_order(job):
                each.order = order
                self._lifecycle.interrupt(each)
            self._datawarp.changed.notify_all()

    def _boot(self) -> Answer:
        self._datawarp.stopping = False
        self._datawarp.read_pools()
        self._datawarp.read_sessions()
        if self._datawarp.crash:
            return {"ready": False, "reason": self._datawarp.crash}
        self._lifecycle.sweep(self._jobs)
        for job in self._jobs.values():
            self._lifecycle.recover(job)
            self._spawn(self._lifecycle.work, job)
        self._spawn(self._poll)
        return {"ready": True, "version": "1"}

    def _halt(self) -> None:
        with self._datawarp.changed:
            self._datawarp.stopping = True
            for job in self._jobs.values():
                self._lifecycle.interrupt(job)
            self._datawarp.changed.notify_all()
        while self._threads:
            self._lifecycle.await_thread(self._threads.pop())

    def _poll(self) -> None:
        datawarp = self._datawarp
        with contextlib.suppress(Interrupted):
            while True:
                with datawarp.changed:
                    datawarp.changed.wait_for(lambda: datawarp.stopping, POLL_SECONDS)
                self._lifecycle.poll()

    def _spawn(self, target: Any, *arguments: object) -> None:
        self._threads.append(threading.Thread(target=target, args=arguments, daemon=True))
        self._threads[-1].start()


if __name__ == "__main__":
    serve(Controller())
