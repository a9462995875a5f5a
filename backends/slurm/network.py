"""Keeping a cluster's TCP ports off the network.

Slurm listens on every interface, or on the address of the host's name. It cannot be told to use
loopback, so the driver moves itself and its children to a network that has nothing else.
"""

from __future__ import annotations

import ctypes
import fcntl
import os
import socket
import struct
from pathlib import Path

from mountproof.driver import DriverError

CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCGIFFLAGS = 0x8913
SIOCSIFFLAGS = 0x8914
IFF_UP = 1
INTERFACE_REQUEST = struct.Struct("16sH22x")


class Network:
    """Where the daemons listen. Make it before starting any thread or child."""

    def __init__(self, *, namespace: bool, listen_on_host: bool) -> None:
        self.is_private = _only_loopback_is_up() or (namespace and _enter_private_network())
        self.address = "127.0.0.1" if self.is_private else host_address(listen_on_host)
        self._reservations: list[socket.socket] = []
        self.controller_port = self._reserve_port()
        self.node_port = self._reserve_port()
        self.second_node_port = self._reserve_port()

    def close(self) -> None:
        for holder in self._reservations:
            holder.close()

    def _reserve_port(self) -> int:
        """A port that stays bound here, so a cluster beside this one cannot be given it."""
        holder = socket.socket()
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((self.address, 0))
        self._reservations.append(holder)
        return int(holder.getsockname()[1])


def _only_loopback_is_up() -> bool:
    with socket.socket(type=socket.SOCK_DGRAM) as control:
        return [name for _, name in socket.if_nameindex() if _is_up(control, name)] == ["lo"]


def _is_up(control: socket.socket, interface: str) -> bool:
    reply = fcntl.ioctl(control, SIOCGIFFLAGS, INTERFACE_REQUEST.pack(interface.encode(), 0))
    return bool(INTERFACE_REQUEST.unpack(reply)[1] & IFF_UP)


def _enter_private_network() -> bool:
    uid, gid = os.geteuid(), os.getegid()
    # Root needs no user namespace, and inside one it could not become the jobs' users.
    if ctypes.CDLL(None).unshare(CLONE_NEWNET | (CLONE_NEWUSER if uid else 0)) != 0:
        return False
    try:
        if uid:
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
            Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
        with socket.socket(type=socket.SOCK_DGRAM) as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, INTERFACE_REQUEST.pack(b"lo", IFF_UP))
    except PermissionError as error:
        raise DriverError(
            f"This host grants a user namespace but forbids its use ({error}), as Ubuntu's "
            "AppArmor policy does. Set options.namespace = false."
        ) from error
    return True


def host_address(listen_on_host: bool) -> str:
    """Where Slurm listens when told not to use every interface."""
    name = socket.gethostname()
    try:
        address = socket.gethostbyname(name)
    except OSError as error:
        raise DriverError(f"Slurm needs this host's name, {name}, to resolve: {error}") from error
    if not address.startswith("127.") and not listen_on_host:
        raise DriverError(
            f"Without a network namespace Slurm would listen on {address}, not on loopback. "
            "Allow user namespaces, use --runtime container, or accept that address with "
            "options.listen_on_host = true (callers still need the cluster's private MUNGE key)."
        )
    return address
