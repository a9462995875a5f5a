"""`matchGlob`. As a regular expression, a glob such as `*a*a*a*a*b` could take years."""

import re
from collections.abc import Callable, Iterator

from mountproof.fakes.batch.storage.errors import invalid

MAX_GLOB_BYTES = 1024
MAX_DEPTH = 32

_TOKEN = re.compile(r"(?<![^/])\*\*/|\*\*?|\[[!^]?\]?[^\]]*\]|\\.|.", re.DOTALL)
_Step = Callable[[str, set[int]], set[int]]
"""From the places in a name where a part of the glob may start, to those where it may end."""


def matcher(glob: str) -> Callable[[str], bool]:
    if len(glob.encode(errors="replace")) > MAX_GLOB_BYTES:
        raise invalid(f"The glob pattern is longer than {MAX_GLOB_BYTES} bytes.")
    try:
        step, _ = _sequence(iter(_TOKEN.findall(glob)), 0)
    except (ValueError, re.error) as error:
        raise invalid(f"Invalid glob pattern {glob!r}: {error}") from None
    return lambda name: len(name) in step(name, {0})


def _sequence(tokens: Iterator[str], depth: int) -> tuple[_Step, str]:
    """The steps up to the end of an alternative or of the glob, and the token that ended them."""
    steps: list[_Step] = []

    def follow(name: str, places: set[int]) -> set[int]:
        for step in steps:
            places = places and step(name, places)
        return places

    for token in tokens:
        if depth and token in (",", "}"):
            return follow, token
        steps.append(_alternatives(tokens, depth + 1) if token == "{" else _step(token))
    if depth:
        raise ValueError("a brace is not closed")
    return follow, ""


def _alternatives(tokens: Iterator[str], depth: int) -> _Step:
    if depth > MAX_DEPTH:
        raise ValueError("braces are nested too deeply")
    choices, end = [], ","
    while end == ",":
        choice, end = _sequence(tokens, depth)
        choices.append(choice)
    return lambda name, places: {end for choice in choices for end in choice(name, places)}


def _step(token: str) -> _Step:
    if token == "*":
        return _within_folder
    if token == "**":
        return lambda name, places: set(range(min(places), len(name) + 1))
    if token == "**/":
        return lambda name, places: (
            places | {at + 1 for at in range(min(places), len(name)) if name[at] == "/"}
        )
    character = re.compile(_one_character(token))
    return lambda name, places: {at + 1 for at in places if character.match(name, at)}


def _within_folder(name: str, places: set[int]) -> set[int]:
    ends = set(places)
    for at in range(min(places), len(name)):
        if at in ends and name[at] != "/":
            ends.add(at + 1)
    return ends


def _one_character(token: str) -> str:
    if token in ("[", "\\"):
        raise ValueError(f"nothing completes {token}")
    if token.startswith("["):
        negated = token[1] in "!^"
        members = "-".join(map(re.escape, token[1 + negated : -1].split("-")))
        return f"[{'^' * negated}{members}]"
    return "[^/]" if token == "?" else re.escape(token[-1])
