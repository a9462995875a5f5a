"""`docker run --volume` and `--mount`, with the rules and words of Docker's client and daemon."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from mountproof.fakes.batch.containers.errors import CannotRun, DockerError, daemon_error

NAMED_VOLUMES = "/var/lib/docker/volumes"

_VOLUME_NAME = "[a-zA-Z0-9][a-zA-Z0-9_.-]"
_MODE_GROUPS = (
    {"ro", "rw"},
    {"z", "Z"},
    {"shared", "rshared", "slave", "rslave", "private", "rprivate"},
    {"nocopy"},
    {"consistent", "cached", "delegated"},
)
_MOUNT_KEYS = {"src": "source", "dst": "target", "destination": "target", "ro": "readonly"}


class Bind(NamedTuple):
    target: str
    source: str
    """On the VM. Empty for a volume without a name, which starts empty."""
    read_only: bool = False
    must_exist: bool = False
    """Otherwise Docker makes a missing source."""


def parse_volume(spec: str) -> Bind:
    parts = spec.split(":")
    if not spec:
        raise DockerError("invalid empty volume spec")
    if "" in parts:
        raise DockerError(f"invalid spec: {spec}: empty section between colons")
    if len(parts) > 3:
        raise DockerError(f"invalid spec: {spec}: too many colons")
    source, target, mode = (["", *parts] if len(parts) == 1 else parts)[:2] + (parts[2:] or [""])
    if mode and not _is_mode(mode):
        raise daemon_error(f"invalid mode: {mode}")
    try:
        return _bind(source, target, "ro" in mode.split(","))
    except ValueError as error:
        raise daemon_error(f"invalid volume specification: '{spec}': {error}") from None


def parse_mount(spec: str) -> Bind:
    pairs = (field.partition("=")[::2] for field in spec.split(","))
    fields = {_MOUNT_KEYS.get(key.lower(), key.lower()): value for key, value in pairs}
    if unknown := fields.keys() - {"type", *_MOUNT_KEYS.values()}:
        raise CannotRun(f"the option --mount {min(unknown)} is not supported")
    read_only = fields.get("readonly", "false").lower() not in ("false", "0")
    try:
        bind = _bind(fields.get("source", ""), fields.get("target", ""), read_only)
    except ValueError as error:
        raise daemon_error(str(error)) from None
    return bind._replace(must_exist=fields.get("type") == "bind")


def in_mounting_order(binds: Iterable[Bind]) -> list[Bind]:
    """Outer ones first, whatever order they were given in."""
    by_target: dict[str, Bind] = {}
    for bind in binds:
        if by_target.setdefault(bind.target, bind) != bind:
            raise daemon_error(f"Duplicate mount point: {bind.target}")
    return sorted(by_target.values())


def _is_mode(mode: str) -> bool:
    words = mode.split(",")
    counts = [sum(word in group for word in words) for group in _MODE_GROUPS]
    return sum(counts) == len(words) and max(counts) == 1


def _bind(source: str, target: str, read_only: bool) -> Bind:
    invalid = f'invalid mount config for type "{"bind" if source.startswith("/") else "volume"}"'
    if not target.startswith("/"):
        raise ValueError(f"{invalid}: invalid mount path: '{target}' mount path must be absolute")
    if clean(target) == "/":
        raise ValueError(f"{invalid}: invalid specification: destination can't be '/'")
    return Bind(clean(target), _path_on_vm(source), read_only)


def _path_on_vm(source: str) -> str:
    if source.startswith("/"):
        return clean(source)
    if source and not re.fullmatch(f"{_VOLUME_NAME}+", source):
        raise daemon_error(
            f'create {source}: "{source}" includes invalid characters for a local volume name, '
            f'only "{_VOLUME_NAME}" are allowed. If you intended to pass a host directory, '
            "use absolute path"
        )
    return source and f"{NAMED_VOLUMES}/{source}/_data"


def clean(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))
