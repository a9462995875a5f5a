"""Tells, from what a runnable printed, whether it missed something that the real VM would have."""

import re
from collections.abc import Iterable

from mountproof.fakes.batch.containers.container import Container

NOT_FOUND = 127

_OUR_OWN_WORD = re.compile(r"^mountproof: (the stand-in lacks .*)", re.MULTILINE)
_NO_INTERNET = re.compile(
    r"Temporary failure (in name resolution|resolving)|Could not resolve host"
    r"|Tunnel connection failed: 403|CONNECT tunnel failed|Cannot connect to proxy"
)
_NO_PROGRAM = re.compile(
    r": ([^\s:/]{1,255}): (?:command )?not found$|No module named '?([\w.]{1,255})"
    r"|env: \W?([\w.+-]{1,255})\W?: No such file",
    re.MULTILINE,
)
_NO_FILE = re.compile(
    r"(?:sh: |: (?:line )?\d+: |cd: |cannot open |can't open file '|can't cd to )"
    r"(/[^\s:']{1,1024})(?::? (?:No such file|not found)|': \[Errno 2\]|$)",
    re.MULTILINE,
)


class Shortfalls:
    def __init__(self, container: Container | None, volumes: Iterable[str]) -> None:
        """`volumes` are the VM's mount paths."""
        self._container = container
        targets = [bind.target for bind in container.binds] if container else []
        self._own_places = tuple(f"{path}/" for path in ("/mnt", "/tmp", *volumes, *targets))
        self._certain = self._on_failure = ""
        self._missed_own_file = False

    def read(self, text: str) -> None:
        if found := _OUR_OWN_WORD.search(text):
            self._certain = self._certain or found[1]
        if self._container and _NO_INTERNET.search(text):
            self._on_failure = "it needs the internet"
        # Once the user has said what an image holds, what it lacks is a real failure.
        if self._container and not self._container.stand_in:
            self._read_missing(text)

    def cause(self, exit_code: int, left_notes: bool) -> str:
        """Empty if the outcome stands."""
        if self._certain or not exit_code:
            return self._certain
        return self._on_failure or ("" if left_notes else self._unexplained(exit_code))

    def _read_missing(self, text: str) -> None:
        if found := _NO_PROGRAM.search(text):
            self._certain = self._certain or f"the stand-in lacks {found[found.lastindex or 0]}"
        self._missed_own_file |= text.startswith("docker: ")
        for path in _NO_FILE.findall(text):
            if f"{path}/".startswith(self._own_places):
                self._missed_own_file = True
            else:
                self._on_failure = self._on_failure or f"the stand-in lacks {path}"

    def _unexplained(self, exit_code: int) -> str:
        """A wrapper may send the shell's complaint to a file."""
        container = self._container
        if exit_code != NOT_FOUND or not container or container.stand_in or self._missed_own_file:
            return ""
        asked_for = str(NOT_FOUND) in " ".join(container.command)
        return "" if asked_for else f"it exited {NOT_FOUND}, so the stand-in lacks some program"
