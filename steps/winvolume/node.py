"""The execute node under test, and its obligations."""

import re

from mountproof.errors import HarnessError, Nonconformance, NotYet
from mountproof.limits import Wait
from mountproof.protocol import Started
from mountproof.steps.jobs import Job
from mountproof.steps.winvolume.offers import offers
from mountproof.steps.winvolume.protocol import LOG, RESTART, SLOTS, NodeSettings
from mountproof.steps.winvolume.witness import SandboxWitness
from mountproof.trial import Trial, must_have_started

CONTROL_EXECUTE = r"C:\Control"


class Node:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.reserved_mib = 0
        self.unusable_drives: set[str] = set()
        """No directory can be made on these."""
        self._settings = NodeSettings(execute=[CONTROL_EXECUTE])
        self._started = Started(ready=False, reason="it was never started")

    def run_control(self) -> None:
        """Show that the node works at all, so that a later failure is due to the volume."""
        self.trial.world.call("make_directory", path=CONTROL_EXECUTE)
        self.trial.settings.update(self._settings.model_dump())
        self._started = self.trial.try_start()
        self.trial.interface = self._interface()
        try:
            self.must_be_ready()
            self.must_run_job(slot=1)
        except Nonconformance as failure:
            self.log()
            if self.trial.interface == "JSON":
                raise
            # Wine is incomplete, and may be the one at fault.
            raise HarnessError(
                f"the program fails on a fixed disk under Wine, so it cannot be judged: {failure}"
            ) from None

    def restart(self, *execute: str) -> None:
        for directory in execute:
            if directory[:2].upper() not in self.unusable_drives:
                self.trial.world.call("make_directory", path=directory)
        self._settings = NodeSettings(execute=list(execute), reserved_mib=self.reserved_mib)
        self.trial.note("restart", f"EXECUTE is {', '.join(execute)}")
        self._started = self.trial.call(RESTART, settings=self._settings)
        self.trial.note("restart", str(self._started))
        self.log()

    def log(self) -> str:
        text = self.trial.call(LOG).text
        self.trial.attach("node.log", text)
        return text

    def offered(self) -> dict[int, int]:
        """Bytes, by slot."""
        return {slot.slot: slot.disk_kib * 1024 for slot in self.trial.call(SLOTS).slots}

    def must_be_ready(self) -> None:
        must_have_started(self._started, "the node starts")

    def must_run_job(self, slot: int) -> None:
        witness = SandboxWitness(self.trial, self._settings.execute[slot - 1])
        job = Job(self.trial, witness, slot=slot)
        try:
            job.must_succeed()
            witness.must_show_sandbox(job.token)
        except Nonconformance:
            self.log()
            raise

    def must_offer_its_volumes(self, unmet: type[Nonconformance] = Nonconformance) -> None:
        for offer in offers(self.trial.world, self._settings, self.offered()):
            offer.must_be_fair(unmet)

    def must_offer_space(self, slot: int) -> None:
        if self.offered().get(slot, 0) <= 0:
            raise Nonconformance(f"slot {slot} offers space", "it offers none")

    def must_refuse(self, slot: int) -> None:
        """The node may refuse to start, or start without the slot."""
        execute = self._settings.execute[slot - 1]
        if self._started.ready and (size := self.offered().get(slot, 0)):
            observed = f"slot {slot} offers {size // 1024:,} KiB"
            raise Nonconformance(f"no space is offered in {execute}", observed)

        def named() -> None:
            said = f"{self._started.reason or ''}\n{self.log()}"
            if _plain_path(execute) not in _plain_path(said):
                raise self._unmet(f"the node names {execute} in its reason or log", _ending(said))

        self.trial.eventually(named, Wait.REACTION)

    def must_log_if_met(self, call: str, code: int) -> None:
        met = {"function": call, "error": code}
        if not any(entry.data == met for entry in self.trial.world.journal()):
            self.trial.note("log", f"nothing to log: {call} never failed with error {code}")
            return

        def logged() -> None:
            text = self.log()
            if not mentions_code(text, code):
                raise self._unmet(f"the log gives error {code}", _ending(text))

        self.trial.eventually(logged, Wait.REACTION)

    @property
    def _unmet(self) -> type[Nonconformance]:
        """Only a node that runs may yet add to its log."""
        return NotYet if self._started.ready else Nonconformance

    def _interface(self) -> str:
        interfaces = self.trial.world.call("interfaces")
        if not interfaces:
            reason = f" It says: {self._started.reason}" if self._started.reason else ""
            raise HarnessError(
                "the backend never greeted the fake, so it sees other volumes than ours: start a "
                f"Windows program through the launcher, or send the JSON greeting.{reason}"
            )
        return "Win32" if "win32" in interfaces else "JSON"


def mentions_code(text: str, code: int) -> bool:
    """In decimal, in hexadecimal, or as an HRESULT."""
    forms = rf"(?<![\d.]){code}(?!\d|\.\d)|0x0*{code:x}\b|8007{code:04x}\b"
    return re.search(forms, text, re.IGNORECASE) is not None


def _plain_path(text: str) -> str:
    """Logs double backslashes, or turn them round."""
    return re.sub(r"[\\/]+", "/", text).lower()


def _ending(log: str) -> str:
    lines = log.strip().splitlines()
    return f"it ends: {' | '.join(lines[-3:])}" if lines else "it is empty"
