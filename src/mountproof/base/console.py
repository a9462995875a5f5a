"""Lines for the user. No text that passes through here can act on a terminal or a CI job."""

import errno
import os
import sys
from pathlib import Path
from typing import TextIO

from mountproof.base.text import printable, without_ci_commands


def say(text: str = "") -> None:
    _write(sys.stdout, text)


def inform(text: str) -> None:
    """For `mountproof fake`, whose standard output belongs to the user's command."""
    _write(sys.stderr, text)


def complain(problem: object) -> None:
    inform(f"mountproof: {problem}")


def _write(stream: TextIO, text: str) -> None:
    encodable = without_ci_commands(printable(text)).encode(stream.encoding, "backslashreplace")
    try:
        print(encodable.decode(stream.encoding), file=stream, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EIO):
            raise
        # `| head`, or a terminal that was closed, must cost neither the reports nor the status:
        # a failed flush at exit gives 120.
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
