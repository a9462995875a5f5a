"""Runs one script in a VM's root, and leaves no process behind.

A program of its own, because a process with threads can neither enter a user namespace nor
safely do more than exec after a fork. It starts once per script, so it imports little. Its
orders come on standard input, and when that closes it kills the script.
"""
# ruff: noqa: PTH123, PTH208

import _signal as signal  # type: ignore[import-not-found]  # `signal` adds enum, and 40% to a start
import ctypes
import marshal
import os
import select
import sys

FAILURE_STATUS = 125
FAILURE_PREFIX = "mountproof sandbox: "

_NEW_MOUNT, _NEW_IPC, _NEW_USER = 0x20000, 0x8000000, 0x10000000
_NEW_PID, _NEW_NET = 0x20000000, 0x40000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 0x1, 0x20, 0x1000, 0x4000, 0x40000
_PARENT_DEATH_SIGNAL, _DROP_CAPABILITY, _SUBREAPER, _NO_NEW_PRIVILEGES = 1, 24, 36, 38
_DETACH = 2

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: str | int | None) -> None:
    values = [
        os.fsencode(each) if isinstance(each, str) else ctypes.c_ulong(each or 0)
        for each in arguments
    ]
    if getattr(_libc, function)(*values) < 0:
        raise OSError(f"{function}{arguments}: {os.strerror(ctypes.get_errno())}")


def _bind(source: str, target: str) -> None:
    _call("mount", source, target, None, _BIND | _RECURSIVE, None)


def _make_read_only(path: str) -> None:
    # The kernel refuses a remount that drops one of these from a mount that we inherited.
    locked = os.statvfs(path).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
    _call("mount", None, path, None, _REMOUNT | _BIND | _READ_ONLY | locked, None)


def _enter_namespaces() -> None:
    maps = {"setgroups": "deny", "uid_map": f"0 {os.getuid()} 1", "gid_map": f"0 {os.getgid()} 1"}
    _call("unshare", _NEW_USER | _NEW_MOUNT | _NEW_PID | _NEW_NET | _NEW_IPC)
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    _call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)


def _pivot(root: str, borrowed: list[str], mounts: list[tuple[str, bool]]) -> None:
    _bind(root, root)
    for path in borrowed:
        _bind(path, root + path)
        _make_read_only(root + path)
    # Refused where the host masks parts of its own /proc. Scripts then do without.
    _libc.mount(b"proc", os.fsencode(f"{root}/proc"), b"proc", ctypes.c_ulong(0xF), None)
    os.chdir(root)
    _call("pivot_root", ".", ".")
    _call("umount2", ".", _DETACH)
    os.chdir("/")
    # Only now, when a link that an earlier script left cannot lead outside.
    for path, _ in mounts:
        _bind(path, path)
    for path in [path for path, read_only in mounts if read_only] + ["/"]:
        _make_read_only(path)
    for capability in range(64):
        _libc.prctl(_DROP_CAPABILITY, ctypes.c_ulong(capability), 0, 0, 0)


def _chroot(root: str, user: int) -> None:
    os.chroot(root)
    os.chdir("/")
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _execute(command: str, environment: dict[bytes, bytes]) -> None:
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.umask(0o022)
    try:
        # The shell runs a file that has no #! line itself, and knows the codes 126 and 127.
        os.execve("/bin/sh", ["sh", "-c", 'exec "$0"', command], environment)
    except OSError as error:
        os.write(2, f"cannot start the script: {error.strerror}\n".encode())
        os._exit(126)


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


def main() -> int:
    orders = marshal.load(sys.stdin.buffer)
    if orders["user"] is None:
        _enter_namespaces()
    _call("prctl", _SUBREAPER, 1, 0, 0, 0)
    if child := os.fork():
        exit_code = _supervise(child)
        _kill_orphans()
        return exit_code
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if orders["user"] is None:
        _call("prctl", _PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
        _pivot(orders["root"], orders["borrowed"], orders["mounts"])
        if script := os.fork():
            _be_init(script)
    else:
        _chroot(orders["root"], orders["user"])
    os.chdir(orders["home"])
    _execute(orders["command"], orders["environment"])
    return FAILURE_STATUS


if __name__ == "__main__":
    try:
        os._exit(main())
    except OSError as error:
        os.write(2, f"{FAILURE_PREFIX}{error}\n".encode(errors="replace"))
        os._exit(FAILURE_STATUS)
