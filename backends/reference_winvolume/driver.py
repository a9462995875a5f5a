"""Runs the reference node inside its driver, with a thread for each job."""

from __future__ import annotations

import threading
from concurrent.futures import Future
from typing import Any

from mountproof import __version__
from mountproof.backends.reference_winvolume.batch_file import Cancelled
from mountproof.backends.reference_winvolume.mutants import mutant
from mountproof.backends.reference_winvolume.node import Abort, Node
from mountproof.backends.reference_winvolume.windows import CallError, Windows
from mountproof.driver import Driver, serve


class ReferenceDriver(Driver):
    def __init__(self) -> None:
        self._jobs: dict[str, Future[dict[str, str]]] = {}
        self._abort: str | None = None

    def start(self, options: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
        self._node_type = mutant.choose(options, Node)
        self._windows = Windows()
        return self.restart(settings)

    def restart(self, settings: dict[str, Any]) -> dict[str, Any]:
        self._node = self._node_type(self._windows, settings["execute"], settings["reserved_mib"])
        self._abort = None
        try:
            self._node.start()
            self._node.offers()
        except Abort as abort:
            self._die(abort)
        return {"ready": self._abort is None, "reason": self._abort, "version": __version__}

    def slots(self) -> dict[str, Any]:
        try:
            offers = [] if self._abort else self._node.offers()
        except Abort as abort:
            self._die(abort)
            offers = []
        return {"slots": [{"slot": n, "disk_kib": size} for n, size in enumerate(offers, start=1)]}

    def log(self) -> dict[str, Any]:
        return {"text": "".join(f"{line}\n" for line in self._node.log)}

    def submit(self, script: str, slot: int) -> dict[str, Any]:
        if self._abort:
            return {"rejected": f"the node is not running: {self._abort}"}
        job = str(len(self._jobs) + 1)
        self._jobs[job] = Future()
        threading.Thread(target=self._run, args=(job, script, slot), daemon=True).start()
        return {"job": job}

    def status(self, job: str) -> dict[str, Any]:
        run = self._jobs[job]
        if not run.done():
            return {"state": "active"}
        if run.result()["state"] == "held" and job in self._node.cancelled:
            return {"state": "cancelled"}
        return run.result()

    def cancel(self, job: str) -> None:
        self._node.cancel(job)

    def _run(self, job: str, script: str, slot: int) -> None:
        """A bug comes out in `status`, as the driver's error."""
        try:
            self._jobs[job].set_result(self._ending(job, script, slot))
        except Exception as bug:
            self._jobs[job].set_exception(bug)

    def _ending(self, job: str, script: str, slot: int) -> dict[str, str]:
        try:
            status = self._node.run(job, script, slot)
        except Cancelled:
            return {"state": "cancelled"}
        except (CallError, OSError) as error:
            return {"state": "held", "reason": str(error)}
        return {"state": "failed" if status else "succeeded", "native": f"exit {status}"}

    def _die(self, abort: Abort) -> None:
        self._abort = str(abort)
        self._node.log.append(f'ERROR "{abort}"')


if __name__ == "__main__":
    serve(ReferenceDriver())
