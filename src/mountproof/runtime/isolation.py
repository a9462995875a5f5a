"""A network namespace that holds only a fake's port, for clients that ignore proxy variables."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from functools import cache

from mountproof.base.errors import HarnessError

REMEDY = (
    "Install util-linux and allow unprivileged user namespaces (on Ubuntu: sysctl "
    "kernel.apparmor_restrict_unprivileged_userns=0), or give the backend an `image` and use "
    "--runtime container"
)


class IsolatedNetwork:
    """The fake stays outside, and accepts connections on `listener`."""

    def __init__(self, port: int) -> None:
        nsenter = shutil.which("nsenter")
        if nsenter is None:
            raise _cannot_isolate("nsenter is not on the PATH")
        listener, *self._namespaces = _make_namespaces(port)
        self.listener = socket.socket(fileno=listener)
        options = [
            f"--{kind}=/proc/{os.getpid()}/fd/{descriptor}"
            for kind, descriptor in zip(("net", "user"), self._namespaces, strict=False)
        ]
        self.entry = [nsenter, *options, "--preserve-credentials", "--"]
        """Put before a command, this runs it inside, for as long as we have not closed."""

    def close(self) -> None:
        self.listener.close()
        while self._namespaces:
            os.close(self._namespaces.pop())


@cache
def why_no_isolation() -> str | None:
    try:
        with closing(IsolatedNetwork(0)):
            return None
    except HarnessError as error:
        return str(error)


def _make_namespaces(port: int) -> list[int]:
    ours, theirs = socket.socketpair()
    command = [sys.executable, "-P", "-m", "mountproof.runtime.isolation_process", str(port)]
    with ours, theirs:
        done = subprocess.run(command, stdin=theirs.fileno(), capture_output=True, text=True)
        if done.returncode:
            raise _cannot_isolate(done.stderr.strip())
        descriptors = socket.recv_fds(ours, 1, 3)[1]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return descriptors


def _cannot_isolate(cause: str) -> HarnessError:
    return HarnessError(f"this machine cannot isolate a client's network ({cause}). {REMEDY}")
