"""The machine-readable listings of `dw_wlm_cli`."""

import json
from collections.abc import Callable
from typing import Any

from mountproof.fakes.datawarp.model import Allocator

Row = dict[str, Any]
STATE = {
    "actualized": True,
    "fuse_blown": False,
    "goal": "create",
    "mixed": False,
    "transitioning": False,
}


def access_type(mode: str) -> str:
    return "stripe" if mode == "striped" else mode


def pools(allocator: Allocator) -> list[Row]:
    return [
        {
            "free": pool.free,
            "granularity": pool.granularity,
            "id": pool.name,
            "quantity": pool.quantity,
            "units": pool.units,
        }
        for pool in allocator.pools.values()
    ]


def sessions(allocator: Allocator) -> list[Row]:
    return [
        {
            "created": int(session.created.timestamp()),
            "creator": session.identity.creator,
            "expiration": 0,
            "id": session.id,
            "links": {"client_nodes": session.nodes},
            "owner": session.identity.owner,
            "state": STATE,
            "token": session.token,
        }
        for session in allocator.sessions.values()
    ]


def instances(allocator: Allocator) -> list[Row]:
    return [
        {
            "capacity": {"bytes": space.size, "nodes": space.size // space.pool.granularity},
            "created": int(session.created.timestamp()),
            "expiration": 0,
            "id": space.id,
            "intact": True,
            "label": session.token if session.persistent else f"I{session.id}-0",
            "links": {"configurations": [*space.configurations.values()], "session": session.id},
            "public": session.persistent,
            "state": STATE,
        }
        for session in allocator.sessions.values()
        if (space := session.instance)
    ]


def configurations(allocator: Allocator) -> list[Row]:
    return [
        {
            "access_type": access_type(mode),
            "activations": space.activations,
            "id": number,
            "links": {"instance": space.id},
            "state": STATE,
            "type": space.type,
        }
        for session in allocator.sessions.values()
        if (space := session.instance)
        for mode, number in space.configurations.items()
    ]


LISTINGS: dict[str, Callable[[Allocator], list[Row]]] = {
    "pools": pools,
    "sessions": sessions,
    "instances": instances,
    "configurations": configurations,
}


def render(allocator: Allocator, name: str, dialect: str) -> str:
    listing = {name: LISTINGS[name](allocator)}
    return json.dumps(listing) if dialect == "json" else _python2(listing)


def _python2(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{_python2(key)}: {_python2(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_python2, value)) + "]"
    return f"u{value!a}" if isinstance(value, str) else repr(value)
