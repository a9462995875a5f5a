"""The [options] table of a backend.toml that uses this driver."""

from __future__ import annotations

import re
from typing import Any, Mapping, NamedTuple, Sequence

from mountproof.backends.slurm.accounts import STOCK_ACCOUNTS
from mountproof.driver import DriverError

KINDS = {
    "prefix": (str, "a path in quotes"),
    "accounts": (list, "a list of account names"),
    "namespace": (bool, "true or false"),
    "listen_on_host": (bool, "true or false"),
    "plugin": (str, '"datawarp" or "lua"'),
    "script": (str, "a path in quotes"),
    "directive": (str, "a word such as BB_LUA, without its #"),
    "commands": (dict, "a table of commands and their stand-ins' paths"),
}
LUA_ONLY = ("script", "directive", "commands")


class Options(NamedTuple):
    prefix: str | None = None
    accounts: Sequence[str] = STOCK_ACCOUNTS
    namespace: bool = True
    listen_on_host: bool = False
    plugin: str = "datawarp"
    script: str | None = None
    directive: str = "DW"
    commands: Mapping[str, str] = {}


def read_options(table: Mapping[str, Any]) -> Options:
    """A misspelt prefix must not quietly certify whichever Slurm is on the PATH."""
    for key, value in table.items():
        if key not in KINDS:
            raise DriverError(f"options.{key} is unknown. The options are {', '.join(KINDS)}.")
        kind, description = KINDS[key]
        if not isinstance(value, kind) or not _is_well_formed(key, value):
            raise DriverError(f"options.{key} must be {description}, not {value!r}")
        if key in LUA_ONLY and table.get("plugin") != "lua":
            raise DriverError(f'options.{key} is for the Lua plugin: use driver = "slurm-lua"')
    return Options(**table)


def _is_well_formed(key: str, value: Any) -> bool:
    if key == "plugin":
        return value in ("datawarp", "lua")
    if key == "directive":
        return bool(re.fullmatch(r"\w+", value, re.ASCII))
    if key == "commands":
        names = (re.fullmatch(r"(/.*/|/)?\w[\w.+-]*", name) for name in value)
        return all(names) and all(isinstance(path, str) for path in value.values())
    return bool(value != "")
