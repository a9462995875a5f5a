"""A container runnable, worked out as far as it can be before it starts."""

import re
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.containers.binds import (
    Bind,
    in_mounting_order,
    parse_mount,
    parse_volume,
)
from mountproof.fakes.batch.containers.errors import CannotRun, daemon_error
from mountproof.fakes.batch.containers.options import parse_options
from mountproof.fakes.core.stand_in import StandIn, stand_in_for

MAX_OPTION_CHARACTERS = 65_536
MAX_BINDS = 256

_COMMON_ACCOUNTS = {"root": 0, "nobody": 65534, "nogroup": 65534}
_IMAGE_NAME = re.compile(r"([\w.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]*)?(@\w+:\w+)?", re.A)


@dataclass(frozen=True)
class Container:
    image: str
    stand_in: StandIn | None
    """What the user has mapped the image to."""
    command: list[str]
    variables: dict[str, str]
    binds: list[Bind]
    user: int
    group: int
    directory: str
    is_read_only: bool
    has_network: bool


def container_of(
    asked: Message,
    variables: dict[str, str],
    volumes: Sequence[Bind],
    stand_ins: Mapping[str, StandIn],
) -> Container:
    """`volumes` are the task's, which a container without binds of its own gets."""
    _check_limits(asked)
    if not _IMAGE_NAME.fullmatch(asked.image_uri):
        raise CannotRun("its image has a name that Docker may not take")
    options = parse_options("" if asked.enable_image_streaming else asked.options)
    if options.workdir and not options.workdir.startswith("/"):
        raise daemon_error(
            f"the working directory '{options.workdir}' is invalid, it needs to be an absolute path"
        )
    binds = _binds([parse_volume(spec) for spec in asked.volumes] or volumes, options)
    stand_in = stand_in_for(asked.image_uri, stand_ins)
    user, _, group = options.user.partition(":")
    return Container(
        image=asked.image_uri,
        stand_in=stand_in,
        command=_command(asked, options, stand_in),
        variables=variables | dict(each.split("=", 1) for each in options.env if "=" in each[1:]),
        binds=binds,
        user=_account(user),
        group=_account(group),
        directory=options.workdir or "/",
        is_read_only=options.read_only,
        has_network=options.network != "none" and not asked.block_external_network,
    )


def _check_limits(asked: Message) -> None:
    if len(asked.options) > MAX_OPTION_CHARACTERS:
        raise CannotRun(f"its options are over the limit of {MAX_OPTION_CHARACTERS} characters")
    if any(
        "\0" in word for word in (asked.entrypoint, asked.options, *asked.commands, *asked.volumes)
    ):
        raise daemon_error("invalid argument")


def _binds(volumes: Sequence[Bind], options: Namespace) -> list[Bind]:
    binds = [*volumes, *map(parse_volume, options.volume), *map(parse_mount, options.mount)]
    binds += [parse_volume(spec.partition(":")[0]) for spec in options.tmpfs]
    if len(binds) > MAX_BINDS:
        raise CannotRun(f"it has more than the limit of {MAX_BINDS} binds")
    return in_mounting_order(binds)


def _command(asked: Message, options: Namespace, stand_in: StandIn | None) -> list[str]:
    given = options.entrypoint or asked.entrypoint
    entrypoint = [given] if given else stand_in.entrypoint if stand_in else []
    if command := [*entrypoint, *asked.commands]:
        return command
    raise CannotRun("it relies on the image's own entry point")


def _account(name: str) -> int:
    if re.fullmatch(r"[0-9]{0,9}", name):
        return int(name or 0)
    if name not in _COMMON_ACCOUNTS:
        raise CannotRun(f"only the image knows the account {name}")
    return _COMMON_ACCOUNTS[name]
