"""The reaper: a process that starts programs for the harness, and outlives it to clean up.

It adopts every orphan below it, so a daemon that leaves its process group is still found.
Its standard input is a socket to the harness; the end of that is the order to clean up.
"""

import contextlib
import ctypes
import json
import os
import select
import signal
import socket
import subprocess
import time
from typing import Any

PR_SET_CHILD_SUBREAPER = 36
MAX_PACKET = 1 << 20
SWEEP_PAUSE_SECONDS = 0.05
CONTAINER_GRACE_SECONDS = 3
OUTLIVED = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
"""A CI runner that signals every process must not take the reaper before its charges."""


class Reaper:
    def __init__(self) -> None:
        self._child: int | None = None
        self._status: int | None = None
        self._guarded: dict[str, list[Any]] = {"processes": [], "containers": [], "directories": []}
        self._woken, self._wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(self._wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self, harness: socket.socket) -> None:
        while True:
            if not self._wait_for(harness, None):
                continue
            packet, streams, _, _ = socket.recv_fds(harness, MAX_PACKET, 3)
            if not packet:
                return
            order = json.loads(packet)
            try:
                reply = {"result": self._obey(order, streams, harness)}
            except (OSError, ValueError) as error:
                reply = {"error": getattr(error, "strerror", None) or str(error)}
            harness.send(json.dumps(reply).encode())

    def clean_up(self) -> None:
        self._sweep()
        for pid in self._guarded["processes"]:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGSTOP)  # It must not replace the children that die.
                _kill_below(pid)
                os.kill(pid, signal.SIGKILL)
        for name in self._guarded["containers"]:
            _remove_container(name)
        for directory in self._guarded["directories"]:
            import shutil

            shutil.rmtree(directory, ignore_errors=True)

    def create_process(self, streams: list[int], order: dict[str, Any]) -> int:
        # Not posix_spawn: a Python built for an old glibc, as conda-forge's is, lacks its setsid.
        process = subprocess.Popen(
            order["command"],
            cwd=order["directory"],
            env=order["environment"],
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            start_new_session=True,
        )
        process.returncode = 0  # Or Popen would wait for it too, and take its status from `_reap`.
        return process.pid

    def close_descriptors(self) -> None:
        os.close(self._woken)
        os.close(self._wake)

    def _obey(self, order: dict[str, Any], streams: list[int], harness: socket.socket) -> Any:
        match order.pop("do"):
            case "spawn":
                return self._spawn(streams, order)
            case "status":
                return self._exit_status(order["timeout"], harness)
            case "sweep":
                return self._sweep()
            case "guard":
                return self._guarded.update(order)

    def _spawn(self, streams: list[int], order: dict[str, Any]) -> None:
        try:
            self._status = None
            self._child = self.create_process(streams, order)
        finally:
            for stream in streams:
                os.close(stream)

    def _exit_status(self, timeout: float | None, harness: socket.socket) -> int | None:
        deadline = None if timeout is None else time.monotonic() + timeout
        while self._status is None:
            left = None if deadline is None else deadline - time.monotonic()
            if (left is not None and left <= 0) or self._wait_for(harness, left):
                break
        return self._status

    def _wait_for(self, harness: socket.socket, timeout: float | None) -> bool:
        """Whether the harness spoke or went away. Reaps meanwhile: zombies confuse schedulers."""
        ready, _, _ = select.select([harness.fileno(), self._woken], [], [], timeout)
        if self._woken in ready:
            os.read(self._woken, 4096)
            self._reap()
        return harness.fileno() in ready

    def _reap(self) -> bool:
        """Whether any child still lives."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._child:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self._status = code if code >= 0 else 128 - code
        except ChildProcessError:
            return False
        return True

    def _sweep(self) -> None:
        while self._reap():
            if not _kill_below(os.getpid()):
                return  # What is left runs as another user, through sudo say.
            if select.select([self._woken], [], [], SWEEP_PAUSE_SECONDS)[0]:
                os.read(self._woken, 4096)


def _kill_below(pid: int) -> bool:
    """Whether it is worth looking again."""
    import psutil

    family: list[psutil.Process] = []
    with contextlib.suppress(psutil.Error):
        family = psutil.Process(pid).children(recursive=True)
    beyond_reach = 0
    for process in family:
        try:
            process.kill()
        except psutil.AccessDenied:
            beyond_reach += 1
        except psutil.NoSuchProcess:
            continue
    return not family or beyond_reach < len(family)


def _remove_container(name: str) -> None:
    import docker

    with contextlib.suppress(docker.errors.DockerException):
        container = docker.from_env().containers.get(name)
        # A fake needs a moment to remove files that only its own user can.
        container.stop(timeout=CONTAINER_GRACE_SECONDS)
        container.remove(force=True, v=True)


def keep(reaper: Reaper) -> None:
    """Obey the socket that is our standard input, and clean up when it closes."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for number in OUTLIVED:
        signal.signal(number, lambda *_: None)  # Programs would inherit SIG_IGN.
    try:
        with contextlib.suppress(ConnectionError):
            reaper.serve(socket.socket(fileno=0))
    finally:
        reaper.clean_up()


if __name__ == "__main__":
    keep(Reaper())
