"""The controller of the portable reference, which is its own driver."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import Any

from mountproof.backends.reference_datawarp_portable.workflow import Workflow
from mountproof.driver import Driver, serve

FIRST_UID = 1001


class Controller(Driver):
    """Users are uids in DataWarp's records. Every script runs as the current user."""

    def __init__(self) -> None:
        self._jobs: dict[str, Workflow] = {}

    def start(self, workspace: str, settings: dict[str, Any]) -> dict[str, Any]:
        self._workspace = Path(workspace)
        self._uids = {user: uid for uid, user in enumerate(settings["users"], FIRST_UID)}
        return {"ready": True, "version": "1"}

    def site(self) -> dict[str, Any]:
        return {"uids": self._uids}

    def submit(self, script: str, user: str) -> dict[str, Any]:
        job = str(len(self._jobs) + 1)
        path = self._workspace / f"{job}.sh"
        path.write_text(script, "utf-8")
        self._jobs[job] = Workflow(job, self._uids[user], path)
        threading.Thread(target=self._jobs[job].work, daemon=True).start()
        return {"job": job}

    def status(self, job: str) -> dict[str, Any]:
        return {"state": self._jobs[job].state, "reason": self._jobs[job].reason}

    def cancel(self, job: str) -> None:
        self._jobs[job].cancel()


if __name__ == "__main__":
    serve(Controller())
