"""Calls `dw_wlm_cli`, and remembers what its listings said."""

from __future__ import annotations

import ast
import json
import os
import subprocess
import threading
from typing import Any

from mountproof.backends.reference_datawarp.job import Job, kill
from mountproof.driver import scaled

DEFAULT_SECONDS = 50
TIMEOUTS = {
    "job_process": "validate",
    "paths": "validate",
    "data_in": "stage_in",
    "data_out": "stage_out",
}


class CallFailed(Exception):
    def __init__(self, function: str, output: str, *, timed_out: bool = False) -> None:
        super().__init__(f"{function}: {'timed out' if timed_out else output.strip()}")
        self.function = function
        self.timed_out = timed_out
        self.no_session = "No matching session" in output


class Interrupted(Exception):
    """The job has a new order, or the controller is stopping."""


class DataWarp:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.timeouts: dict[str, int] = settings["timeouts"]
        self.changed = threading.Condition()
        """Guards the start of every process, and wakes jobs that wait."""
        self.reading = threading.Lock()
        """Keeps an older listing from replacing a newer one."""
        self.stopping = False
        self.crash: str | None = None
        self.granularities: dict[str, int] = {}
        self.free: dict[str, int] = {}
        self.owners: dict[str, int] = {}
        """Of each session, by its token."""

    def call(self, job: Job | None, function: str, *arguments: object) -> str:
        command = [os.environ["DW_WLM_CLI"], "--function", function, *map(str, arguments)]
        with self.changed:
            self.check(job)
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
            )
            if job:
                job.call = process
        with process:
            try:
                output = process.communicate(timeout=self.seconds(function))[0]
            except subprocess.TimeoutExpired:
                kill(process)
                raise CallFailed(function, "", timed_out=True) from None
        if process.returncode:
            self.check(job)
            raise CallFailed(function, output.decode(errors="replace"))
        return output.decode(errors="replace")

    def check(self, job: Job | None) -> None:
        if self.stopping or (job and job.order):
            raise Interrupted

    def seconds(self, function: str) -> float:
        return self.timeouts.get(TIMEOUTS.get(function, "other")) or scaled(DEFAULT_SECONDS)

    def read_pools(self) -> bool:
        pools = self.listing("pools", "id", "granularity", "free", "quantity")
        if pools is not None:
            self.granularities.update({pool["id"]: pool["granularity"] for pool in pools})
            self.free = {pool["id"]: self.free_in(pool) for pool in pools}
        return pools is not None

    def free_in(self, pool: dict[str, int]) -> int:
        return pool["free"] * pool["granularity"]

    def read_sessions(self) -> bool:
        with self.reading:
            sessions = self.listing("show_sessions", "token", "owner")
            if sessions is not None:
                self.owners = {session["token"]: session["owner"] for session in sessions}
        return sessions is not None

    def take_over(self) -> None:
        """A standby knows only what DataWarp tells it."""
        self.free, self.owners = {}, {}

    def usage(self) -> dict[str, dict[str, int]]:
        sessions = self.listing("show_sessions", "id", "token") or []
        instances = self.listing("show_instances", "id", "capacity", "links") or []
        pools = self.listing("pools", "id", "granularity", "free", "quantity") or []
        sizes = {self.session_of(it): it["capacity"]["bytes"] for it in instances}
        return {
            "buffers": {it["token"]: sizes.get(it["id"], 0) for it in sessions},
            "used": {it["id"]: (it["quantity"] - it["free"]) * it["granularity"] for it in pools},
        }

    def session_of(self, instance: dict[str, Any]) -> int:
        return int(instance["links"]["session"])

    def listing(self, function: str, *fields: str) -> list[dict[str, Any]] | None:
        """None when DataWarp's answer is no listing. That is not the same as an empty one."""
        try:
            (rows,) = self.decode(self.call(None, function)).values()
            return [{field: row[field] for field in fields} for row in rows]
        except CallFailed:
            return self.on_outage()
        except (ValueError, SyntaxError, TypeError, KeyError, AttributeError):
            return self.on_nonsense()

    def decode(self, text: str) -> Any:
        return ast.literal_eval(text) if text.startswith("{u'") else json.loads(text)

    def on_outage(self) -> list[dict[str, Any]] | None:
        return None

    def on_nonsense(self) -> list[dict[str, Any]] | None:
        return None
