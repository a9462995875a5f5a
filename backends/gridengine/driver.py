"""The driver of real Grid Engine: the datawarp suite's methods, as a user's commands."""

from __future__ import annotations

import pwd
import re
import tempfile
from pathlib import Path
from typing import Any

from mountproof.backends.gridengine.cell import HOST, Cell
from mountproof.backends.gridengine.pools import Pools
from mountproof.backends.reference_datawarp_portable.request import Failure
from mountproof.backends.slurm.accounts import STOCK_ACCOUNTS, assign_accounts
from mountproof.backends.slurm.daemon import readiness_after, reporting_down
from mountproof.driver import Driver, DriverError, serve

Answer = dict[str, Any]


class GridEngineDriver(Driver):
    _cell: Cell

    def __init__(self) -> None:
        self._owners: dict[str, pwd.struct_passwd] = {}
        self._deleted: set[str] = set()
        """Grid Engine keeps no record of why a job was killed, and none of a job that never ran."""

    def start(self, workspace: str, options: dict[str, Any], settings: dict[str, Any]) -> Answer:
        if options:
            raise DriverError(f"options.{min(options)} is unknown. This driver has no options.")
        self._cell = Cell(Path(tempfile.mkdtemp(prefix="sge", dir=workspace)))
        self._accounts = assign_accounts(settings["users"], STOCK_ACCOUNTS, must_be_ordinary=True)
        self._pools = Pools()
        self._version = self._cell.version()
        return readiness_after(lambda: self._cell.start(self._pools.free), self._version)

    def restart(self) -> Answer:
        return readiness_after(self._cell.restart_master, self._version)

    def stop(self) -> None:
        if hasattr(self, "_cell"):
            self._cell.stop()

    def site(self) -> Answer:
        return {"uids": {role: it.pw_uid for role, it in self._accounts.items()}, "nodes": [HOST]}

    @reporting_down
    def submit(self, script: str, user: str, after: str | None = None) -> Answer:
        path = self._cell.root / "job.sh"
        path.write_text(script, "utf-8")
        try:
            options = self._pools.qsub_options(path) + (["-hold_jid", after] if after else [])
        except Failure as refusal:
            return {"rejected": str(refusal)}
        output = ("-cwd", "-j", "y", "-o", "output/$JOB_ID")
        done = self._cell.run(
            "qsub", "-terse", *output, *options, path.name, user=self._accounts[user]
        )
        if done.returncode:
            return {"rejected": done.stderr.strip()}
        self._owners[done.stdout.strip()] = self._accounts[user]
        return {"job": done.stdout.strip()}

    @reporting_down
    def status(self, job: str) -> Answer:
        """The reason is the job's output file, to which the prolog and the epilog write."""
        rows = (line.split() for line in self._cell.ask("qstat", "-u", "*").splitlines())
        native = next((row[4] for row in rows if row[0] == job), None)
        state = self._ending(job) if native is None else "held" if "E" in native else "active"
        output = self._cell.root / "output" / job
        reason = output.read_text(errors="replace").strip() if output.exists() else None
        return {"state": state, "native": native, "reason": reason}

    @reporting_down
    def cancel(self, job: str) -> Answer:
        if not self._cell.run("qdel", job, user=self._owners[job]).returncode:
            self._deleted.add(job)
        return {}

    @reporting_down
    def requeue(self, job: str) -> Answer:
        self._cell.ask("qmod", "-rj", job)
        return {}

    def _ending(self, job: str) -> str:
        if job in self._deleted:
            return "cancelled"
        records = self._cell.run("qacct", "-j", job).stdout
        codes = re.findall(r"^(?:failed|exit_status) +(\d+)", records, re.MULTILINE)[-2:]
        return "active" if not codes else "succeeded" if codes == ["0", "0"] else "failed"


if __name__ == "__main__":
    serve(GridEngineDriver())
