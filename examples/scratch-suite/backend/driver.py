"""A job runner for the example suite, which is its own driver."""

import os
import subprocess
from tempfile import TemporaryDirectory

from mountproof.driver import Driver, serve


class Runner(Driver):
    def __init__(self) -> None:
        self._states: list[str] = []

    def start(self) -> dict[str, object]:
        return {"ready": True, "version": "1"}

    def submit(self, script: str) -> dict[str, str]:
        with TemporaryDirectory(dir=os.environ["SCRATCH_ROOT"]) as scratch:
            done = subprocess.run(["sh", "-c", script], env=os.environ | {"SCRATCH": scratch})
        self._states.append("failed" if done.returncode else "succeeded")
        return {"job": str(len(self._states))}

    def status(self, job: str) -> dict[str, str]:
        return {"state": self._states[int(job) - 1]}


serve(Runner())
