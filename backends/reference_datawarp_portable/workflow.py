"""Takes one job through its calls. Any failure ends the job and tears its buffer down."""

from __future__ import annotations

import ast
import contextlib
import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

from mountproof.backends.reference_datawarp_portable.request import (
    Failure,
    Request,
    directives_of,
    read_request,
)

RETRY_SECONDS = 0.2
ADMITTING = threading.Lock()
"""Held from reading a pool's free space until DataWarp has counted what is taken from it."""


class Cancelled(Exception):
    pass


class Workflow:
    def __init__(self, token: str, uid: int, script: Path) -> None:
        self.state = "active"
        self.reason: str | None = None
        self._about = ("--token", token, "--job", script)
        self._uid = uid
        self._script = script
        self._starting = threading.Lock()
        self._cancelled = threading.Event()
        self._cancellable: subprocess.Popen[bytes] | None = None

    def cancel(self) -> None:
        """Too late once the script has ended."""
        with self._starting:
            self._cancelled.set()
            if self._cancellable:
                _kill_group(self._cancellable)

    def work(self) -> None:
        try:
            directives = directives_of(self._script.read_text("utf-8"))
            self.state = self._run_on_buffer(directives) if directives else self._run({})
        except Failure as failure:
            self.reason, self.state = str(failure), "failed"
        except Cancelled:
            self.state = "cancelled"

    def _run_on_buffer(self, directives: list[str]) -> str:
        self._call("job_process", "--job", self._script)
        request = read_request(directives)
        try:
            while not self._set_up(request):
                self._cancelled.wait(RETRY_SECONDS)
            self._call("data_in", *self._about)
            variables = self._variables()
            self._call("pre_run", *self._about)
            state = self._run(variables)
            self._call("post_run", *self._about, cancellable=False)
            self._call("data_out", *self._about, cancellable=False)
            return state
        finally:
            while not self._tear_down():
                time.sleep(RETRY_SECONDS)

    def _set_up(self, request: Request) -> bool:
        with ADMITTING:
            if request.size > self._free_bytes(request.pool):
                return False
            owner = ("--caller", "PORTABLE", "--user", self._uid)
            self._call("setup", *self._about, *owner, "--capacity", "{}:{}".format(*request))
        return True

    def _free_bytes(self, name: str) -> int:
        text = self._call("pools")
        listing = ast.literal_eval(text) if text.startswith("{u'") else json.loads(text)
        return sum(it["free"] * it["granularity"] for it in listing["pools"] if it["id"] == name)

    def _variables(self) -> dict[str, str]:
        file = self._script.with_suffix(".paths")
        self._call("paths", *self._about, "--pathfile", file)
        return dict(line.split("=", 1) for line in os.fsdecode(file.read_bytes()).splitlines())

    def _run(self, variables: dict[str, str]) -> str:
        environment = {"PATH": os.environ["PATH"], **variables}
        process = self._start(["/bin/sh", str(self._script)], environment, None, cancellable=True)
        status = process.wait()
        _kill_group(process)
        return "cancelled" if self._cancelled.is_set() else "failed" if status else "succeeded"

    def _tear_down(self) -> bool:
        try:
            self._call("teardown", *self._about, cancellable=False)
        except Failure as failure:
            return "No matching session" in str(failure)
        return True

    def _call(self, function: str, *arguments: object, cancellable: bool = True) -> str:
        command = [os.environ["DW_WLM_CLI"], "--function", function, *map(str, arguments)]
        process = self._start(command, {}, subprocess.PIPE, cancellable=cancellable)
        output = process.communicate()[0].decode(errors="replace")
        if cancellable and self._cancelled.is_set():
            raise Cancelled
        if process.returncode:
            raise Failure(f"{function}: {output.strip()}")
        return output

    def _start(
        self, command: list[str], env: dict[str, str], output: int | None, *, cancellable: bool
    ) -> subprocess.Popen[bytes]:
        with self._starting:
            if cancellable and self._cancelled.is_set():
                raise Cancelled
            process = subprocess.Popen(
                command, env=env, stdout=output, stderr=subprocess.STDOUT, start_new_session=True
            )
            self._cancellable = process if cancellable else None
        return process


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
