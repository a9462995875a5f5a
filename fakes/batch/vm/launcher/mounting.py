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


def enter_vm(
    root: str,
    borrowed: list[tuple[str, str]],
    exports: list[tuple[str, str]],
    mounts: list[tuple[str, str, bool]],
) -> None:
    """Each of `mounts` is a path, its source inside the root, and whether it is read-only."""
    call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    bind(root, root)
    for outside, inside in borrowed:
        bind(outside, root + inside)
        make_read_only(root + inside)
    for outside, inside in exports:
        bind(outside, root + inside)
    _mount_proc(f"{root}/proc")
    os.chdir(root)
    call("pivot_root", ".", ".")
    detach(".")
    os.chdir("/")
    # Only now, when a link that an earlier script left cannot lead outside.
    # All sources are opened first, since an export hides what lies below its mount point.
    sources = [os.open(source, os.O_PATH) for _, source, _ in mounts]
    for (path, _, _), source in zip(mounts, sources, strict=True):
        os.makedirs(path, exist_ok=True)
        os.fchdir(source)
        bind(".", path)
        os.close(source)
    os.chdir("/")
    for _, inside in exports:
        detach(inside)
    for path in [path for path, _, read_only in mounts if read_only]:
        make_read_only(path)


def _mount_proc(target: str) -> None:
    try:
        call("mount", "proc", target, "proc", _READ_ONLY | _LOCKABLE, None)
    except OSError:
        # Refused where the host masks parts of its own, as Docker does. Shells need /proc/self/fd.
        bind("/proc", target)
        make_read_only(target)
