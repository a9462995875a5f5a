"""Mounts, inside the launcher's own namespaces."""

import os

from mountproof.fakes.core.namespaces import call

_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 0x1, 0x20, 0x1000, 0x4000, 0x40000
_LOCKABLE = os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC
_DETACH = 2


def bind(source: str, target: str) -> None:
    call("mount", source, target, None, _BIND | _RECURSIVE, None)


def bind_anew(source: str, target: str) -> None:
    """Bind on a mount point that may not be there yet."""
    if os.path.isdir(source):
        os.makedirs(target, exist_ok=True)
    elif not os.path.exists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        open(target, "x").close()
    bind(source, target)


def make_read_only(path: str) -> None:
    # The kernel refuses a remount that drops one of these from a mount that we inherited.
    locked = os.statvfs(path).f_flag & _LOCKABLE
    call("mount", None, path, None, _REMOUNT | _BIND | _READ_ONLY | locked, None)


def detach(path: str) -> None:
    call("umount2", path, _DETACH)


def enter_vm(root: str, borrowed: list[tuple[str, str]], mounts: list[tuple[str, bool]]) -> None:
    call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    bind(root, root)
    for outside, inside in borrowed:
        bind(outside, root + inside)
        make_read_only(root + inside)
    _mount_proc(f"{root}/proc")
    os.chdir(root)
    call("pivot_root", ".", ".")
    detach(".")
    os.chdir("/")
    # Only now, when a link that an earlier script left cannot lead outside.
    for path, _ in mounts:
        bind(path, path)
    for path in [path for path, read_only in mounts if read_only]:
        make_read_only(path)


def _mount_proc(target: str) -> None:
    try:
        call("mount", "proc", target, "proc", _READ_ONLY | _LOCKABLE, None)
    except OSError:
        # Refused where the host masks parts of its own, as Docker does. Shells need /proc/self/fd.
        bind("/proc", target)
        make_read_only(target)
