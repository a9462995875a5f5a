"""The launcher's processes: a supervisor, the namespaces' init, and the runnable."""

import _signal as signal  # type: ignore[import-not-found]  # `signal` adds enum, and 40% to a start
import marshal
import os
import select
import sys

from mountproof.fakes.batch.vm.launcher import FAILURE_PREFIX, FAILURE_STATUS
from mountproof.fakes.batch.vm.launcher.container import Refusal, enter_container, execute
from mountproof.fakes.batch.vm.launcher.mounting import bind_anew, enter_vm, make_read_only
from mountproof.fakes.core import namespaces
from mountproof.fakes.core.namespaces import call

TYPE_CHECKING = False  # `typing` would double a start.
if TYPE_CHECKING:
    from typing import Any

_PARENT_DEATH_SIGNAL, _DROP_CAPABILITY, _SUBREAPER, _NO_NEW_PRIVILEGES = 1, 24, 36, 38
_ALL_NAMESPACES = (
    namespaces.NEW_MOUNT | namespaces.NEW_PID | namespaces.NEW_NET | namespaces.NEW_IPC
)


def _enter_root(orders: "dict[str, Any]") -> None:
    call("prctl", _PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
    enter_vm(orders["root"], orders["borrowed"], orders["exports"], orders["mounts"])
    if orders["container"]:
        enter_container(**orders["container"])
    else:
        for source, target in orders["programs"]:
            bind_anew(source, target)
        make_read_only("/")
    try:
        for capability in range(64):
            call("prctl", _DROP_CAPABILITY, capability, 0, 0, 0)
    except OSError:
        return  # The kernel has no more.


def _chroot(root: str, user: int) -> None:
    os.chroot(root)
    os.chdir("/")
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _execute(orders: "dict[str, Any]") -> None:
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    if orders["container"]:
        execute(orders["command"], orders["environment"], orders["own"])
    os.chdir(orders["home"])
    try:
        # The shell runs a file that has no #! line itself, and knows the codes 126 and 127.
        os.execve("/bin/sh", ["sh", "-c", 'exec "$0"', *orders["command"]], orders["environment"])
    except OSError as error:
        raise Refusal(f"cannot start the script: {error.strerror}", 126) from None


def _exit_code(status: int) -> int:
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def _be_init(script: int) -> None:
    """Reap orphans until the script ends. The kernel then kills what is left."""
    while (ended := os.wait())[0] != script:
        pass
    os._exit(_exit_code(ended[1]))


def _supervise(child: int) -> int:
    wake, waker = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while (ended := os.waitpid(-1, os.WNOHANG))[0] != child:
        if ended[0]:
            continue
        if 0 in select.select([0, wake], [], [])[0]:
            os.kill(child, signal.SIGKILL)
            return _exit_code(os.waitpid(child, 0)[1])
        os.read(wake, 4096)
    return _exit_code(ended[1])


def _is_our_child(process: str) -> bool:
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1]) == os.getpid()
    except (OSError, IndexError):
        return False


def _kill_orphans() -> None:
    """As the subreaper we inherit each of the script's descendants when its parent dies."""
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in filter(_is_our_child, filter(str.isdigit, os.listdir("/proc"))):
                    os.kill(int(process), signal.SIGKILL)
                os.wait()
    except ChildProcessError:
        return


def _launch(orders: "dict[str, Any]") -> int:
    if orders["user"] is None:
        user, group = orders["identity"]
        namespaces.enter_as(user, group, _ALL_NAMESPACES)
        if orders["port"]:
            namespaces.hand_over_port(orders["port"], 0)
    call("prctl", _SUBREAPER, 1, 0, 0, 0)
    if child := os.fork():
        exit_code = _supervise(child)
        _kill_orphans()
        return exit_code
    os.setsid()
    os.umask(0o022)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if orders["user"] is None:
        _enter_root(orders)
        if runnable := os.fork():
            _be_init(runnable)
    else:
        _chroot(orders["root"], orders["user"])
    _execute(orders)
    return FAILURE_STATUS


def main() -> None:
    try:
        os._exit(_launch(marshal.load(sys.stdin.buffer)))
    except Refusal as refusal:
        os.write(2, f"{refusal.message}\n".encode(errors="replace"))
        os._exit(refusal.exit_code)
    except OSError as error:
        os.write(2, f"{FAILURE_PREFIX}{error}\n".encode(errors="replace"))
        os._exit(FAILURE_STATUS)
