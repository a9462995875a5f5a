"""Text from a backend: kept within limits, free of secrets, and never more than text."""

import re
from collections.abc import Iterable

from mountproof.base.limits import MAX_LOG_BYTES, MAX_TEXT_CHARACTERS

# Control characters, what XML forbids, and marks that reorder or break a line.
UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# GitHub's runner compares by culture, so it may overlook characters such as a zero-width space.
_OVERLOOKED = r"[^\x00-\x7f]"
CI_COMMAND = re.compile(
    rf"""
    \#(?={_OVERLOOKED}*+\#(?:[a-z]|{_OVERLOOKED})*+\[)   # ##[error], ##vso[, ##teamcity[ anywhere
    | ^(?:[ \t]|{_OVERLOOKED})*+:(?={_OVERLOOKED}*+:)    # ::error:: first on its line
    | section_(?:start|end):(?=\d)                       # GitLab's folding
    """,
    re.I | re.M | re.X,
)
PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?-----END [A-Z ]*-----|.*)", re.S)
KEY_END = re.compile(r"-----END [A-Z ]*PRIVATE KEY-----")
KEY_LINE = re.compile(r"^[A-Za-z0-9+/]{16,}=*\r?$", re.M)
HIDDEN = "[secret]"
MIN_SECRET_CHARACTERS = 4


def printable(text: str) -> str:
    """Show as an escape whatever a terminal or parser would act on. Lines and tabs stay."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def without_ci_commands(text: str) -> str:
    """Show as an escape one character of each marker that a CI system obeys in a job's log."""
    return CI_COMMAND.sub(lambda match: f"{match[0][:-1]}\\x{ord(match[0][-1]):02x}", text)


def one_line(text: str) -> str:
    return printable(text.strip()).replace("\n", "\\n")


def shorten(text: str, limit: int = MAX_TEXT_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} [{len(text) - 2 * half:,} characters left out] {text[-half:]}"


def conceal(text: str, secrets: Iterable[str]) -> str:
    """Line by line, because a log may have been cut in the middle of a secret."""
    lines = {line.strip() for secret in secrets for line in secret.splitlines()}
    text = PRIVATE_KEY.sub(HIDDEN, text)
    if KEY_END.search(text):
        text = KEY_LINE.sub(HIDDEN, text)
    for secret in sorted(lines, key=len, reverse=True):
        if len(secret) >= MIN_SECRET_CHARACTERS:
            text = text.replace(secret, HIDDEN)
    return text


class BoundedLog:
    """Keeps the beginning and the end of a stream."""

    def __init__(self) -> None:
        self.size = 0
        self._head = bytearray()
        self._tail = bytearray()

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room = MAX_LOG_BYTES // 2 - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[: -MAX_LOG_BYTES // 2]

    def text(self) -> str:
        head, tail = bytes(self._head), bytes(self._tail)
        if self.size > len(head) + len(tail):
            # Whole lines only: half of a secret would not be recognised.
            head, tail = head.rpartition(b"\n")[0], tail.partition(b"\n")[2]
            head += f"\n[{self.size - len(head) - len(tail):,} bytes left out]\n".encode()
        return (head + tail).decode(errors="backslashreplace")
