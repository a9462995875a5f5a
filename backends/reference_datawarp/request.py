"""Reads what a script asks for, and decides whether its user may have it."""

from __future__ import annotations

import re
from typing import Any

IN_NODES = re.compile(r"([0-9]{1,18})n(?:odes?)?", re.IGNORECASE)


class Rejected(Exception):
    """What the submitter is told."""


class Space:
    def __init__(self, pool: str, size: int, options: dict[str, str]) -> None:
        self.pool = pool
        self.size = size
        self.access = options.get("access", "striped")
        self.type = options.get("type", "scratch")
        self.unit = "N" if IN_NODES.fullmatch(options.get("capacity", "")) else ""


class Request:
    def __init__(self, pool: str) -> None:
        self.buffer = Space(pool, 0, {})
        self.creates: dict[str, Space] = {}
        self.destroys: list[str] = []
        self.uses: list[str] = []
        self.has_dw_lines = False
        self.stages_out = False

    @property
    def needs_datawarp(self) -> bool:
        return bool(self.has_dw_lines or self.creates or self.destroys)


class Reader:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.granularities: dict[str, int] = {}
        """Of each pool. Empty while DataWarp has given no usable listing."""

    def reconfigure(self, settings: dict[str, Any]) -> None:
        self.settings = settings

    def read(self, script: str, user: str) -> Request:
        request = Request(self.default_pool())
        swap = 0
        for line in self.directives(script):
            command, *words = line[3:].split() or [""]
            options = dict(word.split("=", 1) for word in words if "=" in word)
            if line.startswith("#BB"):
                self.read_bb(request, command, options, user)
            elif command == "swap":
                request.has_dw_lines = True
                swap = self.size("".join(words) + "G" * "".join(words).isdigit())
            else:
                self.read_dw(request, command, options)
        self.add_swap(request.buffer, swap)
        if request.needs_datawarp and not self.may_use_buffers(user):
            raise Rejected(f"{user} may not use burst buffers")
        return request

    def directives(self, script: str) -> list[str]:
        text = self.join_continued("\n".join(self.comments(script)))
        return [line for line in text.splitlines() if line.startswith(("#BB", "#DW"))]

    def comments(self, script: str) -> list[str]:
        lines = [line.rstrip() for line in script.splitlines() if line.strip()]
        return lines[: next((at for at, line in enumerate(lines) if line[0] != "#"), None)]

    def join_continued(self, text: str) -> str:
        return text.replace("\\\n#DW", "").replace("\\\n#BB", "")

    def read_bb(self, request: Request, command: str, options: dict[str, str], user: str) -> None:
        if command not in ("create_persistent", "destroy_persistent"):
            return
        if not self.may_manage_reservations(user):
            raise Rejected("only operators may create and destroy reservations")
        name = self.name(options)
        if command == "create_persistent":
            request.creates[name] = self.space(options)
        else:
            request.destroys.append(name)

    def read_dw(self, request: Request, command: str, options: dict[str, str]) -> None:
        request.has_dw_lines = True
        if command == "jobdw":
            request.buffer = self.space(options)
        elif command == "stage_out":
            request.stages_out = True
        elif command == "persistentdw":
            request.uses.append(self.name(options))
        elif command in ("create_persistent", "destroy_persistent"):
            raise Rejected(f"write #BB {command}, not #DW")

    def name(self, options: dict[str, str]) -> str:
        name = options.get("name", "")
        if not name[:1].isalpha():
            raise Rejected("a reservation needs a name that starts with a letter")
        return name

    def space(self, options: dict[str, str]) -> Space:
        pool = self.pool(options)
        capacity = options.get("capacity", "0")
        size = int(nodes[1]) if (nodes := IN_NODES.fullmatch(capacity)) else self.size(capacity)
        if not size:
            raise Rejected("a buffer needs a capacity above zero")
        return Space(pool, self.round(size, pool), options)

    def pool(self, options: dict[str, str]) -> str:
        pool = options.get("pool", self.default_pool())
        if self.granularities and pool not in self.granularities:
            raise Rejected(f"there is no pool {pool}")
        return pool

    def default_pool(self) -> str:
        return str(self.settings["default_pool"])

    def size(self, text: str) -> int:
        match = re.fullmatch(r"([0-9]{1,20})(?:([KMGTP])(IB|B)?)?", text.upper())
        if not match:
            raise Rejected(f"{text} is not a whole number with a known unit")
        number, prefix, suffix = match.groups("")
        power = "KMGTP".index(prefix) + 1 if prefix else 0
        return int(int(number) * (1000 if suffix == "B" else 1024) ** power)

    def round(self, size: int, pool: str) -> int:
        return size + -size % self.granularities.get(pool, 1)

    def add_swap(self, buffer: Space, swap: int) -> None:
        buffer.size += self.round(swap, buffer.pool)

    def may_use_buffers(self, user: str) -> bool:
        allowed = self.settings.get("allow_users")
        return (allowed is None or user in allowed) and user not in self.settings["deny_users"]

    def may_manage_reservations(self, user: str) -> bool:
        return bool(self.settings["persistent"] == "everyone")

    def may_see(self, viewer: int, owner: int) -> bool:
        return viewer == owner or not self.settings["private_data"]
