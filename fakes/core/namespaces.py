"""Linux namespaces, for processes without threads. Each task's launcher waits for these imports."""

import _socket
import ctypes
import fcntl
import os
import struct

NEW_MOUNT, NEW_IPC, NEW_USER = 0x20000, 0x8000000, 0x10000000
NEW_PID, NEW_NET = 0x20000000, 0x40000000

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: str | int | None) -> None:
    """A function of the C library that Python 3.11 does not offer."""
    values = [
        os.fsencode(each) if isinstance(each, str) else ctypes.c_ulong(each or 0)
        for each in arguments
    ]
    if getattr(_libc, function)(*values) < 0:
        raise OSError(f"{function}{arguments}: {os.strerror(ctypes.get_errno())}")


def enter_as(user: int, group: int, namespaces: int) -> None:
    """Enter new namespaces, and a user namespace in which our own ids appear as these."""
    maps = {"uid_map": f"{user} {os.geteuid()} 1", "gid_map": f"{group} {os.getegid()} 1"}
    call("unshare", NEW_USER | namespaces)
    for name, text in {"setgroups": "deny", **maps}.items():
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)


def hand_over_port(port: int, channel: int, *descriptors: int) -> None:
    """Listen on a new network's loopback, and send that socket to whoever will serve it outside."""
    listener = _socket.socket()
    fcntl.ioctl(listener.fileno(), _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    listener.bind(("127.0.0.1", port))
    listener.listen(512)
    rights = struct.pack(f"{1 + len(descriptors)}i", listener.fileno(), *descriptors)
    outside = _socket.socket(fileno=os.dup(channel))
    outside.sendmsg([b"!"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
    outside.close()
    listener.close()
