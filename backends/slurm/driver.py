"""The driver of real Slurm: the datawarp suite's methods, as a user's commands."""

from __future__ import annotations

import pwd
import tempfile
from pathlib import Path
from typing import Any, Dict

from mountproof.backends.slurm.accounts import assign_accounts
from mountproof.backends.slurm.cluster import Cluster
from mountproof.backends.slurm.configuration import NODE, burst_buffer_conf
from mountproof.backends.slurm.daemon import readiness_after, reporting_down
from mountproof.backends.slurm.installation import Installation
from mountproof.backends.slurm.lua_script import check_script_loaded, install_script, with_directive
from mountproof.backends.slurm.network import Network
from mountproof.backends.slurm.options import read_options
from mountproof.backends.slurm.status import job_status
from mountproof.driver import Driver, serve

Answer = Dict[str, Any]


class SlurmDriver(Driver):
    _cluster: Cluster

    def __init__(self) -> None:
        self._accounts: dict[str, pwd.struct_passwd] = {}
        self._owners: dict[str, pwd.struct_passwd] = {}

    def start(self, workspace: str, options: dict[str, Any], settings: dict[str, Any]) -> Answer:
        chosen = read_options(options)
        slurm = Installation(chosen.prefix, chosen.plugin)
        restricted = settings["persistent"] != "everyone"
        self._accounts = assign_accounts(
            settings["users"], chosen.accounts, must_be_ordinary=restricted
        )
        network = Network(namespace=chosen.namespace, listen_on_host=chosen.listen_on_host)
        home = Path(tempfile.mkdtemp(prefix="slurm", dir=workspace))
        self._cluster = Cluster(slurm, home, network)
        self._directive = chosen.directive
        if slurm.is_lua:
            install_script(chosen, home, self._cluster.environment)
        conf = burst_buffer_conf(slurm, settings, self._accounts, chosen.directive)
        readiness = readiness_after(lambda: self._cluster.start(conf), slurm.version)
        check_script_loaded(chosen, home)
        return readiness

    def restart(self) -> Answer:
        return readiness_after(self._cluster.restart_controller, self._cluster.slurm.version)

    def stop(self) -> None:
        if hasattr(self, "_cluster"):
            self._cluster.stop()

    def site(self) -> Answer:
        return {
            "uids": {role: account.pw_uid for role, account in self._accounts.items()},
            "gids": {role: account.pw_gid for role, account in self._accounts.items()},
            "nodes": [NODE],
            "gb": "decimal" if self._cluster.slurm.release >= (17, 2, 6) else "binary",
        }

    @reporting_down
    def submit(self, script: str, user: str = "alice", after: str | None = None) -> Answer:
        account = self._accounts[user]
        order = [self._dependency(after)] if after else []
        with tempfile.NamedTemporaryFile(suffix=".sh", dir=self._cluster.home) as file:
            Path(file.name).write_bytes(with_directive(script, self._directive).encode())
            Path(file.name).chmod(0o644)
            arguments = ["--parsable", "--output=output/job-%j.log", *order, file.name]
            reply = self._cluster.run("sbatch", *arguments, user=account)
        if not reply.ok:
            # A controller that has stopped answering did not reject anything.
            self._cluster.check_controller_answers()
            return {"rejected": reply.errors.strip()}
        job = reply.output.strip()
        self._owners[job] = account
        return {"job": job}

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
