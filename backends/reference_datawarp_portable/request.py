"""Reads the space that a script asks for. DataWarp itself reads the rest of its directives."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import NamedTuple


class Failure(Exception):
    """Ends a job, and is what its user is told."""


class Request(NamedTuple):
    pool: str
    size: int


def directives_of(script: str) -> list[str]:
    comments = takewhile(lambda line: line[:1] in "#", script.splitlines())
    lines = "\n".join(comments).replace("\\\n#DW", "").splitlines()
    return [line for line in lines if line.startswith("#DW")]


def read_request(directives: list[str]) -> Request:
    for words in map(str.split, directives):
        options = dict(word.split("=", 1) for word in words if "=" in word)
        if "jobdw" in words and {"pool", "capacity"} <= options.keys():
            return Request(options["pool"], _bytes(options["capacity"]))
    raise Failure("a job with #DW lines needs a jobdw line with a pool and a capacity")


def _bytes(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,20})(?:([KMGTP])(iB|B)?)?", text)
    if not match:
        raise Failure(f"{text} is not a whole number with a known unit")
    number, prefix, suffix = match.groups()
    power = "KMGTP".index(prefix) + 1 if prefix else 0
    return int(int(number) * (1000 if suffix == "B" else 1024) ** power)
