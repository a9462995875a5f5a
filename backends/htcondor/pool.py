"""A private HTCondor pool on one machine."""

import json
import re
import secrets
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mountproof.backends.htcondor.configuration import DOMAIN, job_description, pool_configuration
from mountproof.backends.htcondor.installation import Installation
from mountproof.driver import DriverError, scaled

START_SECONDS = 100
STOP_SECONDS = 20
POLL_SECONDS = 0.2
SCRIPT = "job.cmd"
FOLDERS = {
    "LOCAL_DIR": ".",
    "LOG": "log",
    "LOCK": "log",
    "RUN": "log",
    "SPOOL": "spool",
    "SEC_PASSWORD_DIRECTORY": "keys",
    "SEC_TOKEN_DIRECTORY": "tokens",
    "SEC_TOKEN_SYSTEM_DIRECTORY": "daemon-tokens",
}
FILES = {
    "SEC_TOKEN_POOL_SIGNING_KEY_FILE": "keys/POOL",
    "COLLECTOR_ADDRESS_FILE": "log/collector.address",
    "SCHEDD_ADDRESS_FILE": "log/schedd.address",
    "STARTD_ADDRESS_FILE": "log/startd.address",
}
_DAEMON_ENDED = re.compile(r"The [A-Z_]+ \(pid \d+\) (?:exited|died).*")
_FATAL = re.compile(r'ERROR "(.*)" at line')

Ad = dict[str, Any]


class Pool:
    def __init__(
        self, installation: Installation, directory: Path, execute: Sequence[str], reserved_mib: int
    ) -> None:
        self._installation = installation
        self._directory = directory
        self._config = directory / "condor_config"
        self._jobs = 0
        for folder in FOLDERS.values():
            (directory / folder).mkdir(mode=0o700, exist_ok=True)
        paths = {name: installation.path(directory / at) for name, at in (FOLDERS | FILES).items()}
        text = pool_configuration({**installation.settings(), **paths}, execute, reserved_mib)
        self._config.write_text(text, encoding="utf-8")
        self._issue_token()
        self._master = installation.start("condor_master", ["-f"], self._config)

    def version(self) -> str | None:
        found = re.search(r"CondorVersion: (\S+)", self._output("condor_version"))
        return found[1] if found else None

    def wait_until_ready(self) -> str | None:
        """None once the pool can take jobs, or else why it never will."""
        deadline = time.monotonic() + scaled(START_SECONDS)
        while not (failure := self._failure()):
            if self._address("SCHEDD") and self._slot_ads() is not None:
                return None
            if time.monotonic() > deadline:
                ending = "\n".join(self._read("log/MasterLog").splitlines()[-3:])
                raise DriverError(f"HTCondor neither started nor failed in time:\n{ending}")
            time.sleep(POLL_SECONDS)
        return failure

    def slots(self) -> dict[int, int]:
        """KiB, by slot. Since 24.2 a slot that could not be set up stays, marked as broken."""
        ads = self._slot_ads() or []
        return {ad["SlotID"]: 0 if ad.get("SlotBrokenReason") else ad["Disk"] for ad in ads}

    def submit(self, script: str, slot: int) -> "subprocess.CompletedProcess[str]":
        self._jobs += 1
        folder = self._directory / f"job{self._jobs}"
        folder.mkdir()
        (folder / SCRIPT).write_bytes(script.encode())
        name = self._installation.path
        description = job_description(self._installation.interpreter, name(folder), SCRIPT, slot)
        (folder / "job.sub").write_text(description, encoding="utf-8")
        return self._run("condor_submit", "-terse", name(folder / "job.sub"))

    def job(self, job: str) -> Ad:
        attributes = "JobStatus,ExitCode,HoldReason"
        ads = json.loads(self._output("condor_q", job, "-json", "-attributes", attributes) or "[]")
        if not ads:
            raise DriverError(f"HTCondor knows no job {job}")
        return dict(ads[0])

    def remove(self, job: str) -> None:
        self._output("condor_rm", job)

    def log(self) -> str:
        starters = sorted(path.name for path in self._directory.glob("log/StarterLog.slot*"))
        return "".join(self._read(f"log/{name}") for name in ("StartLog", *starters))

    def stop(self) -> None:
        if self._master.poll() is None:
            # A command, because no signal gets from here to a Windows daemon.
            self._run("condor_off", "-fast", "-master")
            with suppress(subprocess.TimeoutExpired):
                self._master.wait(scaled(STOP_SECONDS))
        self._master.kill()
        self._master.wait()

    def _issue_token(self) -> None:
        key = self._directory / FILES["SEC_TOKEN_POOL_SIGNING_KEY_FILE"]
        _write_secret(key, secrets.token_hex(32))
        identity = f"{self._installation.user}@{DOMAIN}"
        token = self._output("condor_token_create", "-identity", identity)
        _write_secret(self._directory / FOLDERS["SEC_TOKEN_DIRECTORY"] / "user", token + "\n")

    def _failure(self) -> str | None:
        """The master restarts a daemon that aborts, so only its log shows that one did."""
        ended = _DAEMON_ENDED.search(self._read("log/MasterLog"))
        if not ended and self._master.poll() is None:
            return None
        if fatal := _FATAL.search(self._read("log/StartLog") + self._read("log/MasterLog")):
            return fatal[1]
        return ended[0] if ended else f"condor_master exited with status {self._master.returncode}"

    def _slot_ads(self) -> list[Ad] | None:
        """From the startd itself: the collector remembers slots that are gone."""
        if not (address := self._address("STARTD")):
            return None
        attributes = "SlotID,Disk,SlotBrokenReason"
        done = self._run("condor_status", "-direct", address, "-json", "-attributes", attributes)
        return None if done.returncode else list(json.loads(done.stdout or "[]"))

    def _address(self, daemon: str) -> str:
        return self._read(FILES[f"{daemon}_ADDRESS_FILE"]).partition("\n")[0]

    def _read(self, name: str) -> str:
        with suppress(FileNotFoundError):
            return (self._directory / name).read_text(encoding="utf-8", errors="replace")
        return ""

    def _run(self, tool: str, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return self._installation.run(tool, arguments, self._config)

    def _output(self, tool: str, *arguments: str) -> str:
        done = self._run(tool, *arguments)
        if done.returncode:
            raise DriverError(f"{tool} exited with {done.returncode}: {done.stderr or done.stdout}")
        return done.stdout


def _write_secret(path: Path, text: str) -> None:
    # HTCondor ignores a key or token that others can read.
    path.touch(mode=0o600)
    path.write_text(text)
