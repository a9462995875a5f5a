"""A correct node that asks Windows other questions, and runs each job before it answers."""

import ntpath
import time
from contextlib import suppress

from mountproof.backends.reference_winvolume.driver import ReferenceDriver
from mountproof.backends.reference_winvolume.node import MIB, Node, drive_root
from mountproof.backends.reference_winvolume.windows import CallError, Windows
from mountproof.driver import serve


class Serial(Node):
    """It never refuses to start, makes EXECUTE, keeps a margin, and logs HRESULTs."""

    def start(self):
        for drive in self.windows.drives():
            with suppress(CallError):
                self.windows.drive_type(drive)
                self.windows.file_system_flags(drive)
        super().start()

    def check(self, directory):
        try:
            self.windows.file(ntpath.join(directory, "state")).mkdir(parents=True, exist_ok=True)
        except OSError:
            self.log.append(f"skipping {directory.lower()!r}")

    def volume_id(self, directory):
        """By serial number, never by name. A path with no root of its own is on its drive."""
        path = self.resolve(directory)
        for root in (self.mount_point(path), drive_root(path)):
            with suppress(CallError):
                return str(self.windows._call("GetVolumeInformation", path=root)[1][0])
        return directory

    def in_kib(self, size):
        return size * 9 // 10 // MIB * 1024

    def report(self, error):
        self.log.append(f"[{time.ctime()}] WARN {error.call}: 0x{0x80070000 | error.code:X}")


class SerialDriver(ReferenceDriver):
    def start(self, options, settings):
        self._node_type, self._windows = Serial, Windows()
        return self.restart(settings)

    def slots(self):
        """Highest first, and without those that offer nothing."""
        return {"slots": [slot for slot in super().slots()["slots"][::-1] if slot["disk_kib"]]}

    def submit(self, script, slot):
        answer = super().submit(script, slot)
        status = self._jobs[answer["job"]].result()
        return {"rejected": status["reason"]} if status["state"] == "held" else answer


serve(SerialDriver())
