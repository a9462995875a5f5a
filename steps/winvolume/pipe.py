"""Keeps a job running. Our scripts have no loop and no sleep, but `type` waits on a named pipe."""

import os
import select
import threading
from pathlib import Path


class Pipe:
    """Its reader waits until `release`, or until the time that it was last given runs out.

    That limit frees a driver that does not answer while a job runs.
    """

    def __init__(self, path: Path, seconds: float) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None
        self._is_reached = False
        self.is_released = False
        os.mkfifo(path)
        path.chmod(0o666)
        self._reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self._writer = os.open(path, os.O_WRONLY)
        os.write(self._writer, b"\n")
        self.release_after(seconds)

    def release_after(self, seconds: float) -> None:
        if self.is_released:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, self.release)
        self._timer.daemon = True
        self._timer.start()

    @property
    def has_reader(self) -> bool:
        """Whether a job has taken our one byte, and still waits for more."""
        with self._lock:
            if self.is_released:
                return False
            if not self._is_reached and not _events(self._reader) & select.POLLIN:
                self._is_reached = True
                os.close(self._reader)
            return self._is_reached and not _events(self._writer) & select.POLLERR

    def release(self) -> None:
        with self._lock:
            if self.is_released:
                return
            self.is_released = True
            if self._timer:
                self._timer.cancel()
            # A job that comes later finds an empty file.
            empty = self.path.with_suffix(".empty")
            empty.touch()
            empty.chmod(0o644)
            empty.replace(self.path)
            os.close(self._writer)
            if not self._is_reached:
                os.close(self._reader)


def _events(descriptor: int) -> int:
    poll = select.poll()
    poll.register(descriptor)
    return sum(events for _, events in poll.poll(0))
