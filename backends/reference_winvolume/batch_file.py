"""As much of cmd as the suite's jobs use."""

import ntpath
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from mountproof.backends.reference_winvolume.windows import Windows

NOT_A_COMMAND = 9009
POLL_SECONDS = 0.005
_NAME = r'"[^"]+"|[^\s>]+'
_LINE = re.compile(
    rf"(?:if exist (?P<needed>{_NAME}) )?(?P<command>echo|type) (?P<argument>{_NAME})"
    rf"(?: ?(?P<mode>>>?) ?(?P<output>{_NAME}))?"
)


class Cancelled(Exception):
    """The script was stopped before its end."""


def run(script: str, directory: str, windows: Windows, cancelled: Callable[[], bool] = bool) -> int:
    """Run `script` with `directory` as its current one, and return its exit status."""

    def file(name: str) -> Path:
        return windows.file(ntpath.join(directory, name.strip('"')))

    for text in script.splitlines():
        if text.startswith("exit /b "):
            return int(text.split()[-1])
        if text in ("", "@echo off"):
            continue
        line = _LINE.fullmatch(text)
        if line is None:
            return NOT_A_COMMAND
        if line["needed"] and not file(line["needed"]).exists():
            continue
        argument = line["argument"]
        is_echo = line["command"] == "echo"
        content = f"{argument}\n".encode() if is_echo else _read(file(argument), cancelled)
        if line["output"]:
            with file(line["output"]).open("ab" if line["mode"] == ">>" else "wb") as output:
                output.write(content)
    return 0


def _read(path: Path, cancelled: Callable[[], bool]) -> bytes:
    """A named pipe may keep us waiting. A missing file does not end a batch file."""
    if not path.exists():
        return b""
    chunks = []
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as source:
        while (chunk := source.read()) != b"":
            if cancelled():
                raise Cancelled
            if chunk is None:
                time.sleep(POLL_SECONDS)
            else:
                chunks.append(chunk)
    return b"".join(chunks)
