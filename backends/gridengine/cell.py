"""A private one-host Grid Engine cell: its own root, spool, ports and daemons."""

from __future__ import annotations

import os
import pwd
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from mountproof.backends.slurm.accounts import becoming
from mountproof.backends.slurm.daemon import ClusterDown, Daemon
from mountproof.backends.slurm.network import Network
from mountproof.driver import DriverError, scaled

PROGRAMS = Path("/usr/lib/gridengine")
SHARED = Path("/usr/share/gridengine")
HOST = "localhost"
START_SECONDS = 100
STOP_SECONDS = 40
POLL_SECONDS = 0.1
CONFIGURATION = {
    "min_uid": 0,
    "min_gid": 0,
    "mailer": "/bin/true",
    "login_shells": "none",
    "load_report_time": "00:00:02",
    "loglevel": "log_info",
    # Otherwise a script's exit status of 99 or 100 requeues or holds its job.
    "qmaster_params": "FORBID_RESCHEDULE=true,FORBID_APPERROR=true",
    "reporting_params": "accounting=true reporting=false accounting_flush_time=00:00:00",
}
SCHEDULER = {"schedule_interval": "0:0:1", "job_load_adjustments": "NONE"}
QUEUE = {
    "qname": "main",
    "hostlist": HOST,
    "slots": 16,
    "load_thresholds": "NONE",
    "pe_list": "NONE",
    "rerun": "TRUE",
}


class Cell:
    def __init__(self, root: Path) -> None:
        if os.geteuid() or not (PROGRAMS / "sge_qmaster").exists():
            raise DriverError("Grid Engine needs its image, and root: use --runtime container")
        self._network = Network(namespace=True, listen_on_host=False)
        if not self._network.is_private:
            raise DriverError("Grid Engine trusts every caller, so it needs a network of its own")
        self.root = root
        self._daemons: dict[str, Daemon] = {}
        self._environment = {
            "PATH": f"{PROGRAMS}:/usr/bin:/bin",
            "SGE_ROOT": str(root),
            "SGE_CELL": "default",
            "SGE_QMASTER_PORT": str(self._network.controller_port),
            "SGE_EXECD_PORT": str(self._network.node_port),
            "SGE_ND": "1",
        }

    def version(self) -> str:
        """Grid Engine's own programs print theirs only in a cell that is up."""
        return self.ask("dpkg-query", "-Wf", "${source:Upstream-Version}", "gridengine-master")

    def start(self, resources: Mapping[str, int]) -> None:
        self._write_files()
        self._initialise_spool(resources)
        self._start_master()
        self._configure("-Msconf", _with(self.ask("qconf", "-ssconf"), SCHEDULER))
        self.ask("qconf", "-as", HOST)
        self._launch("sge_execd")
        amounts = ",".join(f"{name}={amount}" for name, amount in resources.items())
        queue = {**QUEUE, **self._hooks(), "complex_values": amounts or "NONE"}
        self._configure("-Aq", _with(self.ask("qconf", "-sq"), queue))
        self._wait_until(self._queue_is_up, "the queue did not come up")

    def restart_master(self) -> None:
        if not self._daemons["sge_qmaster"].terminate(scaled(STOP_SECONDS)):
            raise ClusterDown(f"sge_qmaster ignored SIGTERM for {scaled(STOP_SECONDS):g} s")
        self._start_master()

    def stop(self) -> None:
        """Kill the daemons, and copy their logs to standard error."""
        while self._daemons:
            self._daemons.popitem()[1].kill()
        self._network.close()
        for log in sorted(self.root.glob("**/messages")):
            text = log.read_text(errors="replace")
            print(f"----- {log.relative_to(self.root)} -----\n{text}", file=sys.stderr, flush=True)

    def run(
        self, *command: str, user: pwd.struct_passwd | None = None
    ) -> subprocess.CompletedProcess[str]:
        for daemon in self._daemons.values():
            death = daemon.death()
            if death:
                raise ClusterDown(death)
        return subprocess.run(
            command,
            cwd=self.root,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            preexec_fn=becoming(user),
            check=False,
        )

    def ask(self, *command: str) -> str:
        """The output of a command that any working cell would have answered."""
        done = self.run(*command)
        if done.returncode:
            raise ClusterDown(f"{' '.join(command)} failed: {done.stderr.strip()}")
        return done.stdout

    def _write_files(self) -> None:
        os.umask(0o022)
        self.root.chmod(0o755)
        for folder in ("default/common", "master", "database", "execd", "output"):
            (self.root / folder).mkdir(parents=True)
        (self.root / "output").chmod(0o1777)
        for folder in ("bin", "lib", "util", "utilbin"):
            (self.root / folder).symlink_to(f"/var/lib/gridengine/{folder}")
        places = {
            "admin_user": "none",
            "binary_path": PROGRAMS,
            "spooling_params": self.root / "database",
            "qmaster_spool_dir": self.root / "master",
        }
        bootstrap = _with((SHARED / "default-bootstrap").read_text(), places)
        (self.root / "default/common/bootstrap").write_text(bootstrap)
        (self.root / "default/common/act_qmaster").write_text(f"{HOST}\n")

    def _initialise_spool(self, resources: Mapping[str, int]) -> None:
        self.ask("spoolinit", "berkeleydb", "libspoolb", str(self.root / "database"), "init")
        settings = {**CONFIGURATION, "execd_spool_dir": self.root / "execd"}
        configuration = self.root / "configuration"
        configuration.write_text(_with((SHARED / "default-configuration").read_text(), settings))
        complexes = shutil.copytree(SHARED / "util/resources/centry", self.root / "complexes")
        for name in resources:
            entry = {"name": name, "shortcut": name, "type": "DOUBLE", "default": 0, "urgency": 0}
            (complexes / name).write_text(_with((complexes / "slots").read_text(), entry))
        self.ask("spooldefaults", "configuration", str(configuration))
        self.ask("spooldefaults", "complexes", str(complexes))
        self.ask("spooldefaults", "usersets", str(SHARED / "util/resources/usersets"))
        self.ask("spooldefaults", "managers", "root")

    def _hooks(self) -> dict[str, str]:
        cli, here = os.environ["DW_WLM_CLI"], Path(__file__).parent
        return {
            hook: f"root@/bin/sh {shutil.copy(here / f'{hook}.sh', self.root)} {cli} $job_owner"
            for hook in ("prolog", "epilog")
        }

    def _configure(self, option: str, text: str) -> None:
        (self.root / "request").write_text(text)
        self.ask("qconf", option, str(self.root / "request"))

    def _start_master(self) -> None:
        self._launch("sge_qmaster")
        self._wait_until(lambda: not self.run("qconf", "-sh").returncode, "sge_qmaster is silent")

    def _queue_is_up(self) -> bool:
        return "main@" in self.ask("qstat", "-f") and not self.ask("qstat", "-f", "-qs", "u")

    def _launch(self, program: str) -> None:
        self._daemons[program] = Daemon([str(PROGRAMS / program)], self.root, self._environment)

    def _wait_until(self, condition: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + scaled(START_SECONDS)
        while not condition():
            if time.monotonic() > deadline:
                raise ClusterDown(f"{complaint} within {scaled(START_SECONDS):g} s")
            time.sleep(POLL_SECONDS)


def _with(template: str, settings: Mapping[str, object]) -> str:
    """Grid Engine's files must have every key, so ours are edits of its own."""
    kept = (line for line in template.splitlines() if re.split(r"\s", line)[0] not in settings)
    ours = (f"{key} {value}" for key, value in settings.items())
    return "".join(f"{line}\n" for line in (*kept, *ours) if line)
