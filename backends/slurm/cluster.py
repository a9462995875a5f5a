"""A private Slurm cluster: its own configuration, name, MUNGE key and daemons."""

from __future__ import annotations

import os
import pwd
import re
import resource
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, NamedTuple

from mountproof.backends.slurm import configuration
from mountproof.backends.slurm.accounts import becoming
from mountproof.backends.slurm.configuration import CONTROLLERS, SMALLEST, Layout
from mountproof.backends.slurm.daemon import ClusterDown, Daemon
from mountproof.backends.slurm.installation import Installation
from mountproof.backends.slurm.network import Network
from mountproof.driver import DriverError, scaled

START_SECONDS = 100
"""Less than the harness allows for `start`, so that the report can say what did not come up."""
STOP_SECONDS = 60
STALL_SECONDS = 50
"""A Lua hook can stall the controller for ever. The harness waits a little longer than this."""
DYING_SECONDS = 5
POLL_SECONDS = 0.05
IN_CONTROL = "Running as primary controller"


class Reply(NamedTuple):
    ok: bool
    output: str
    errors: str


class Cluster:
    def __init__(
        self, slurm: Installation, home: Path, network: Network, layout: Layout = SMALLEST
    ) -> None:
        self.slurm = slurm
        self.layout = layout
        self.home = home
        self.name = f"mountproof{os.urandom(6).hex()}"
        self._network = network
        self.environment = {**slurm.environment(), "SLURM_CONF": str(home / "slurm.conf")}
        self._daemons: dict[str, Daemon] = {}
        self._clients: list[Daemon] = []

    def start(self, burst_buffer_conf: str) -> None:
        # Scenarios crash the controller on purpose.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self._write_files(burst_buffer_conf)
        self._start_munge()
        self._start_controller()
        stepd = self._daemon_path("slurmstepd")
        for node in self.layout.nodes:
            name = node.replace("node", "slurmd")
            self._launch("slurmd", "-D", "-N", node, "-d", stepd, name=name)
        if self.layout.has_standby:
            self._start_standby()
        self._wait_until(self._nodes_are_idle, "the node did not register")

    def reconfigure(self, burst_buffer_conf: str) -> None:
        (self.home / "burst_buffer.conf").write_text(burst_buffer_conf, "utf-8")
        self.ask("scontrol", "reconfigure")
        self.check_controller_answers()

    def fail_over(self) -> None:
        """The primary ends when the standby takes over, and takes control back when it starts."""
        if "slurmctld" not in self._daemons:
            self._start_controller()
            return
        standby, primary = self._daemons["standby"], self._daemons.pop("slurmctld")
        turns = standby.times_said(IN_CONTROL)
        try:
            self.ask("scontrol", "takeover")
            if not primary.has_ended(scaled(STOP_SECONDS)):
                raise ClusterDown("the primary controller did not give way")
        finally:
            primary.kill()
        # A client that comes too early sleeps for a minute.
        self._wait_until(lambda: standby.times_said(IN_CONTROL) > turns, "nobody took over")
        self.check_controller_answers()

    def start_client(self, program: str, *arguments: str, user: pwd.struct_passwd) -> Daemon:
        """One that stays for as long as its job does. Its end is no fault."""
        command = [self.slurm.own_program(program), *arguments]
        name = f"{program}{len(self._clients)}"
        self._clients.append(Daemon(command, self.home, self.environment, name, becoming(user)))
        return self._clients[-1]

    def restart_controller(self) -> None:
        self.check_daemons()
        if not self._daemons["slurmctld"].terminate(scaled(STOP_SECONDS)):
            raise ClusterDown(f"slurmctld ignored SIGTERM for {scaled(STOP_SECONDS):g} s")
        self._start_controller()

    def stop(self) -> None:
        """Kill the daemons, and move their logs and the jobs' output to standard error."""
        while self._clients:
            self._clients.pop().kill()
        while self._daemons:
            self._daemons.popitem()[1].kill()
        self._network.close()
        for log in sorted(self.home.glob("*.log")) + sorted(self.home.glob("output/*.log")):
            text = log.read_text(errors="replace")
            log.unlink()
            if text:
                print(f"----- {log.name} -----\n{text}", file=sys.stderr, flush=True)

    def check_daemons(self) -> None:
        for daemon in self._daemons.values():
            death = daemon.death()
            if death:
                raise ClusterDown(death)

    def check_controller_answers(self) -> None:
        self.ask("squeue", "--noheader")

    def run(self, program: str, *arguments: str, user: pwd.struct_passwd | None = None) -> Reply:
        """Run a client, without sitting out its retries if the controller dies meanwhile."""
        self.check_daemons()
        with subprocess.Popen(
            [self.slurm.programs[program], *arguments],
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            preexec_fn=becoming(user),
        ) as client:
            try:
                return self._reply_of(client)
            finally:
                client.kill()

    def ask(self, program: str, *arguments: str, user: pwd.struct_passwd | None = None) -> str:
        """The output of a client that any working controller would have answered."""
        reply = self.run(program, *arguments, user=user)
        if not reply.ok:
            # A crashing controller drops its connections a moment before its end can be seen.
            controller = self._daemons.get("slurmctld") or self._daemons["standby"]
            controller.has_ended(scaled(DYING_SECONDS))
            self.check_daemons()
            raise ClusterDown(f"{program} {' '.join(arguments)} failed: {reply.errors.strip()}")
        return reply.output

    def _reply_of(self, client: subprocess.Popen[str]) -> Reply:
        deadline = time.monotonic() + scaled(STALL_SECONDS)
        while True:
            try:
                output, errors = client.communicate(timeout=0.2)
            except subprocess.TimeoutExpired:
                self.check_daemons()
                if self.slurm.is_lua and time.monotonic() > deadline:
                    seconds = scaled(STALL_SECONDS)
                    raise ClusterDown(f"slurmctld has not answered for {seconds:g} s") from None
                continue
            if client.returncode:
                self.check_daemons()
            return Reply(client.returncode == 0, output, errors)

    def _write_files(self, burst_buffer_conf: str) -> None:
        # The jobs' users read the configuration, and write their output here.
        os.umask(0o022)
        self.home.chmod(0o755)
        for folder in ("state", "spool", "output"):
            (self.home / folder).mkdir()
        (self.home / "output").chmod(0o1777)
        conf = configuration.slurm_conf(
            self.slurm, self.name, self.home, self._network, self.layout
        )
        (self.home / "slurm.conf").write_text(conf, "utf-8")
        (self.home / "cgroup.conf").write_text(configuration.cgroup_conf(self.slurm))
        (self.home / "burst_buffer.conf").write_text(burst_buffer_conf, "utf-8")
        mailbox = shlex.quote(str(self.home / "mail.log"))
        (self.home / "mail").write_text(f'#!/bin/sh\nprintf "%s\\n" "$*" >> {mailbox}\n')
        (self.home / "mail").chmod(0o755)
        key = self.home / "munge.key"
        key.touch(mode=0o600)
        key.write_bytes(os.urandom(128))

    def _start_munge(self) -> None:
        files = [f"--{kind}-file={self.home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        address = self.home / "munge.socket"
        # --force: munged objects to the workspace, which the jobs' users can write to.
        self._launch("munged", "--foreground", "--force", f"--socket={address}", *files)
        try:
            self._wait_until(lambda: _accepts(socket.AF_UNIX, str(address)), "munged is silent")
        except ClusterDown as error:
            raise DriverError(
                f"MUNGE (0.5.13 or later is needed) did not start: {error}"
            ) from error

    def _start_controller(self) -> None:
        self._launch(
            "slurmctld", "-D", **(_named(CONTROLLERS[0]) if self.layout.has_standby else {})
        )
        # A client or slurmd that finds the port closed sleeps a second before it tries again.
        address = (self._network.address, self._network.controller_port)
        self._wait_until(lambda: _accepts(socket.AF_INET, address), "slurmctld did not listen")
        self._check_name()

    def _start_standby(self) -> None:
        # A controller that starts kills whichever holds its pid file.
        conf = (self.home / "slurm.conf").read_text("utf-8")
        own = self.home / "standby.conf"
        own.write_text(conf.replace('/slurmctld.pid"', '/standby.pid"'), "utf-8")
        self._launch(
            "slurmctld", "-D", name="standby", SLURM_CONF=str(own), **_named(CONTROLLERS[1])
        )
        address = (CONTROLLERS[1], self._network.controller_port)
        self._wait_until(lambda: _accepts(socket.AF_INET, address), "the standby did not listen")

    def _check_name(self) -> None:
        """Nothing is submitted or cancelled until the controller proves to be this cluster's."""
        shown = self.ask("scontrol", "show", "config")
        if re.findall(r"^ClusterName\s*= (\S+)", shown, re.MULTILINE) != [self.name]:
            raise DriverError(
                f"{self.slurm.programs['scontrol']} reached a cluster other than the private "
                f"{self.name}, so nothing was submitted. Is it a wrapper that sets SLURM_CONF?"
            )

    def _nodes_are_idle(self) -> bool:
        return self.ask("sinfo", "--noheader", "--format=%T").strip() == "idle"

    def _launch(self, program: str, *arguments: str, name: str = "", **variables: str) -> None:
        command = [self._daemon_path(program), *arguments]
        daemon = Daemon(command, self.home, {**self.environment, **variables}, name)
        self._daemons[daemon.name] = daemon

    def _daemon_path(self, program: str) -> str:
        """Slurm's code tells which daemon it is in by the name that it was started under."""
        link = self.home / program
        if not link.exists():
            link.symlink_to(self.slurm.programs[program])
        return str(link)

    def _wait_until(self, condition: Callable[[], bool], complaint: str) -> None:
        seconds = scaled(START_SECONDS)
        deadline = time.monotonic() + seconds
        while not condition():
            self.check_daemons()
            if time.monotonic() > deadline:
                raise ClusterDown(
                    f"{complaint} within {seconds:g} s; if it is only slow, raise timeout_scale"
                )
            time.sleep(POLL_SECONDS)


def _named(host: str) -> dict[str, str]:
    """A controller finds its place, and its address, by the name of its host."""
    return {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": host}


def _accepts(family: socket.AddressFamily, address: str | tuple[str, int]) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0
