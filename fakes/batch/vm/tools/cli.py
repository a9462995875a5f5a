"""From a command line to a command, and from its failure to a message and an exit status."""

from __future__ import annotations

import signal
import sys
from http.client import HTTPException

from . import copying, listing, objects, syncing
from .errors import Failure, Lacks
from .flags import GCLOUD, GCLOUD_COMMANDS, GSUTIL, GSUTIL_COMMANDS, read_flags
from .session import Session

LACKING = 127

_COMMANDS = {
    "cat": objects.cat,
    "cp": copying.copy,
    "du": listing.du,
    "hash": objects.hash_,
    "ls": listing.ls,
    "mv": copying.copy,
    "rm": objects.rm,
    "rsync": syncing.rsync,
    "stat": objects.stat,
}


def main(tool: str = "", *words: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        if tool == "gcloud" and _only_configures(words):
            return 0
        return _run(*(_gcloud if tool == "gcloud" else _gsutil)(list(words)))
    except Lacks as lack:
        print(f"mountproof: the stand-in lacks {lack}, for {tool}", file=sys.stderr)
        return LACKING


def _gsutil(words: list[str]) -> tuple[Session, list[str]]:
    general, rest = read_flags(GSUTIL, words)
    command = "".join(rest[:1])
    if command not in GSUTIL_COMMANDS:
        raise Lacks(f"the command {command!r}")
    options, arguments = read_flags(GSUTIL_COMMANDS[command], rest[1:])
    return Session(False, command, general + options), arguments


def _gcloud(words: list[str]) -> tuple[Session, list[str]]:
    """Its general flags may stand anywhere."""
    options: list[tuple[str, str]] = []
    names: list[str] = []
    while len(names) < 2:
        general, words = read_flags(GCLOUD, words)
        options += general
        name, *words = words or [""]
        names += [] if name in ("alpha", "beta") else [name]
    group, command = names
    if group != "storage" or command not in GCLOUD_COMMANDS:
        raise Lacks(f"the command {' '.join(names).strip()!r}")
    own, arguments = read_flags({**GCLOUD, **GCLOUD_COMMANDS[command]}, words, anywhere=True)
    return Session(True, command, options + own), arguments


def _only_configures(words: tuple[str, ...]) -> bool:
    """These settings tune transfers, or name the one project that there is."""
    line = " ".join(word for word in words if not word.startswith("-"))
    return line.startswith(("config set storage/", "config set project ", "config set core/"))


def _run(session: Session, arguments: list[str]) -> int:
    try:
        _COMMANDS[session.command](session, arguments)
        sys.stdout.flush()
    except Failure as failure:
        return _fail(session, failure)
    except (OSError, HTTPException) as error:
        return _fail(session, Failure(f"OSError: {error}", str(error)))
    return 0


def _fail(session: Session, failure: Failure) -> int:
    if session.is_gcloud:
        print(f"ERROR: (gcloud.storage.{session.command}) {failure.gcloud}", file=sys.stderr)
    elif failure.gsutil:
        print(failure.gsutil, file=sys.stderr)
    return 1
