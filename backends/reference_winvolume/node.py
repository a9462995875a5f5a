"""A small execute node that meets every requirement. Each mutant overrides one decision."""

import ntpath
import shutil
import threading

from mountproof.backends.reference_winvolume import batch_file
from mountproof.backends.reference_winvolume.windows import CallError, Windows

KIB, MIB = 2**10, 2**20


class Abort(Exception):
    """The node gives up, for this reason."""


def drive_root(path: str) -> str:
    return ntpath.splitdrive(path)[0] + "\\"


class Node:
    def __init__(self, windows: Windows, execute: list[str], reserved_mib: int) -> None:
        self.windows = windows
        self.execute = execute
        self.reserved = reserved_mib * MIB
        self.log: list[str] = []
        self.cancelled: set[str] = set()
        self._turns = [threading.Lock() for _ in execute]
        self._volume_ids: list[str] = []

    def start(self) -> None:
        for number, directory in enumerate(self.execute, start=1):
            self.check(directory)
            try:
                self._volume_ids.append(self.volume_id(directory))
            except CallError as error:
                self.report(error)
                setting = f"SLOT{number}_EXECUTE={directory}"
                raise Abort(f"Failed to get partition id for {setting}") from None

    def offers(self) -> list[int]:
        """KiB for each slot: an equal share of its volume."""
        return [
            self.in_kib(self.less_reserve(self.measure(directory)))
            // self._volume_ids.count(volume)
            for directory, volume in zip(self.execute, self._volume_ids, strict=True)
        ]

    def run(self, job: str, script: str, slot: int) -> int:
        """A slot runs one job at a time."""
        with self._turns[slot - 1]:
            if job in self.cancelled:
                raise batch_file.Cancelled
            sandbox = self.make_sandbox(job, self.execute[slot - 1])
            try:
                self.log.append(f"job {job} runs in {self.resolve_sandbox(sandbox)}")
                return batch_file.run(script, sandbox, self.windows, lambda: job in self.cancelled)
            finally:
                self.remove_sandbox(sandbox)

    def cancel(self, job: str) -> None:
        self.cancelled.add(job)

    def make_sandbox(self, job: str, directory: str) -> str:
        sandbox = ntpath.join(directory, f"dir_{job}")
        self.windows.file(sandbox).mkdir()
        return sandbox

    def remove_sandbox(self, sandbox: str) -> None:
        shutil.rmtree(self.windows.file(sandbox), ignore_errors=True)

    def check(self, directory: str) -> None:
        if not self.windows.file(directory).is_dir():
            raise Abort(f"cannot access the execute directory {directory}")

    def volume_id(self, directory: str) -> str:
        """Equal for all directories of one volume."""
        mount_point = self.mount_point(self.resolve(directory))
        try:
            return self.windows.volume_name(mount_point)
        except CallError as error:
            stand_in = self.id_without_name(mount_point, error)
            self.report(error)
            return stand_in

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        """A volume that the mount manager does not know cannot be mounted in a folder."""
        return drive_root(mount_point).upper()

    def resolve(self, path: str) -> str:
        try:
            return self.windows.final_path(path)
        except CallError as error:
            self.report(error)
            return path

    def resolve_sandbox(self, sandbox: str) -> str:
        return self.resolve(sandbox)

    def mount_point(self, path: str) -> str:
        try:
            return self.windows.mount_point(path)
        except CallError as error:
            self.report(error)
            return drive_root(path)

    def measure(self, directory: str) -> int:
        try:
            return self.available(directory)
        except CallError as error:
            self.report(error)
            return 0

    def available(self, directory: str) -> int:
        return self.windows.space(directory)[0]

    def less_reserve(self, size: int) -> int:
        return max(0, size - self.reserved)

    def in_kib(self, size: int) -> int:
        return size // KIB

    def report(self, error: CallError) -> None:
        self.log.append(str(error))
