"""The driver of real Slurm: the datawarp suite's methods, as a user's commands."""

from __future__ import annotations

import os
import pwd
import tempfile
from pathlib import Path
from typing import Any, Dict

from mountproof.backends.slurm import submission
from mountproof.backends.slurm.accounts import assign_accounts
from mountproof.backends.slurm.cluster import Cluster
from mountproof.backends.slurm.configuration import Layout, burst_buffer_conf
from mountproof.backends.slurm.daemon import readiness_after, reporting_down
from mountproof.backends.slurm.displays import read_usage, stage_out_mails
from mountproof.backends.slurm.installation import Installation
from mountproof.backends.slurm.lua_script import check_script_loaded, install_script, with_directive
from mountproof.backends.slurm.network import Network
from mountproof.backends.slurm.options import read_options
from mountproof.backends.slurm.status import job_status
from mountproof.driver import Driver, DriverError, serve

Answer = Dict[str, Any]


class SlurmDriver(Driver):
    _cluster: Cluster

    def __init__(self) -> None:
        self._accounts: dict[str, pwd.struct_passwd] = {}
        self._owners: dict[str, pwd.struct_passwd] = {}
        self._parts: dict[str, list[str]] = {}

    def start(self, workspace: str, options: dict[str, Any], settings: dict[str, Any]) -> Answer:
        chosen = read_options(options)
        slurm = Installation(chosen.prefix, chosen.plugin)
        restricted = settings["persistent"] != "everyone"
        self._accounts = assign_accounts(
            settings["users"], chosen.accounts, must_be_ordinary=restricted
        )
        network = Network(namespace=chosen.namespace, listen_on_host=chosen.listen_on_host)
        layout = Layout(settings.get("nodes", 1), settings.get("standby", False))
        if layout.has_standby and not network.is_private:
            raise DriverError("A standby needs a network namespace. Switch `failover` off.")
        home = Path(tempfile.mkdtemp(prefix="slurm", dir=workspace))
        self._cluster = Cluster(slurm, home, network, layout)
        self._directive = chosen.directive
        if slurm.is_lua:
            install_script(chosen, home, self._cluster.environment)
        conf = burst_buffer_conf(slurm, settings, self._accounts, chosen.directive)
        readiness = readiness_after(lambda: self._cluster.start(conf), slurm.version)
        check_script_loaded(chosen, home)
        return readiness

    def restart(self) -> Answer:
        return readiness_after(self._cluster.restart_controller, self._cluster.slurm.version)

    def reconfigure(self, settings: dict[str, Any]) -> Answer:
        slurm = self._cluster.slurm
        conf = burst_buffer_conf(slurm, settings, self._accounts, self._directive)
        return readiness_after(lambda: self._cluster.reconfigure(conf), slurm.version)

    def fail_over(self) -> Answer:
        return readiness_after(self._cluster.fail_over, self._cluster.slurm.version)

    def stop(self) -> None:
        if hasattr(self, "_cluster"):
            self._cluster.stop()

    def site(self) -> Answer:
        return {
            "uids": {role: account.pw_uid for role, account in self._accounts.items()},
            "gids": {role: account.pw_gid for role, account in self._accounts.items()},
            "names": {role: account.pw_name for role, account in self._accounts.items()},
            "nodes": self._cluster.layout.nodes,
            "task_variable": "SLURM_ARRAY_TASK_ID",
            "gb": "decimal" if self._cluster.slurm.release >= (17, 2, 6) else "binary",
        }

    @reporting_down
    def submit(
        self, script: str, user: str = "alice", after: str | None = None, **shape: Any
    ) -> Answer:
        account, cluster = self._accounts[user], self._cluster
        options = [self._dependency(after)] if after else []
        options += submission.options_for(shape, self._directive if cluster.slurm.is_lua else None)
        text = submission.with_components(script, shape.get("components", ()))
        path = cluster.home / f"{os.urandom(8).hex()}.sh"
        path.write_bytes(with_directive(text, self._directive).encode())
        send = (
            submission.submit_interactive if shape.get("interactive") else submission.submit_batch
        )
        answer = send(cluster, path, options, account)
        if "job" in answer:
            parts = self._parts[answer["job"]] = submission.part_names(answer["job"], shape)
            self._owners.update(dict.fromkeys(parts, account))
        return answer

    def parts(self, job: str) -> Answer:
        return {"jobs": self._parts[job]}

    def mail(self, job: str) -> Answer:
        return {"staged_out": stage_out_mails(self._cluster, job)}

    @reporting_down
    def usage(self) -> Answer:
        return read_usage(self._cluster.ask("scontrol", "show", "burst"))

    @reporting_down
    def status(self, job: str) -> Answer:
        return job_status(self._cluster, job)

    @reporting_down
    def cancel(self, job: str) -> Answer:
        return self._command("scancel", job, user=self._owners[job])

    @reporting_down
    def hurry(self, job: str) -> Answer:
        option = ["--hurry"] if self._cluster.slurm.release >= (17, 11) else []
        return self._command("scancel", *option, job, user=self._owners[job])

    @reporting_down
    def release(self, job: str) -> Answer:
        return self._command("scontrol", "release", job)

    @reporting_down
    def requeue(self, job: str) -> Answer:
        return self._command("scontrol", "requeue", job)

    @reporting_down
    def buffers(self, user: str = "alice") -> Answer:
        return {"text": self._cluster.ask("scontrol", "show", "burst", user=self._accounts[user])}

    def _dependency(self, job: str) -> str:
        # From 17.11.8, afterok alone does not wait for the stage-out.
        if self._cluster.slurm.release < (17, 11, 8):
            return f"--dependency=afterok:{job}"
        return f"--dependency=afterok:{job},afterburstbuffer:{job}"

    def _command(self, *command: str, user: pwd.struct_passwd | None = None) -> Answer:
        """Slurm may refuse. That goes to the evidence, and the scenario judges what follows."""
        reply = self._cluster.run(*command, user=user)
        if reply.errors:
            print(f"{' '.join(command)}: {reply.errors.strip()}", flush=True)
        return {}


def main() -> None:
    driver = SlurmDriver()
    try:
        serve(driver)
    finally:
        driver.stop()


if __name__ == "__main__":
    main()
