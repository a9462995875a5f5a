"""What a command's argument names: an object, a local file, or many of them by a wildcard."""

from __future__ import annotations

import re
from typing import NamedTuple

from .errors import Failure, Lacks, refused

WILDCARD = re.compile(r"[*?\[\]]")
_TOKENS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Url(NamedTuple):
    bucket: str
    """Empty for a local file."""
    path: str
    generation: str = ""

    def __str__(self) -> str:
        if not self.bucket:
            return f"file://{self.path}"
        return f"gs://{self.bucket}/{self.path}" + (self.generation and f"#{self.generation}")

    @property
    def is_stream(self) -> bool:
        return not self.bucket and self.path == "-"

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2] or self.bucket

    def at(self, path: str) -> Url:
        return Url(self.bucket, path)

    def join(self, relative: str) -> Url:
        is_closed = not self.path or self.path.endswith("/")
        return self.at(self.path + ("" if is_closed else "/") + relative)


def parse(text: str) -> Url:
    scheme, separator, rest = text.partition("://")
    if not separator or scheme == "file":
        return Url("", rest if separator else text)
    if scheme.lower() == "s3":
        raise Lacks("s3:// URLs")
    if scheme.lower() != "gs":
        message = f'Unrecognized scheme "{scheme}".'
        raise Failure(f"InvalidUrlError: {message}", message)
    bucket, _, path = rest.partition("/")
    if not bucket or WILDCARD.search(bucket):
        raise Lacks("URLs that name no single bucket")
    versioned = re.fullmatch(r"(.+)#([0-9]+)", path)
    return Url(bucket, versioned[1], versioned[2]) if versioned else Url(bucket, path)


def wildcard_pattern(wildcard: str) -> re.Pattern[str]:
    tokens = re.findall(r"\*\*/|\*\*?|\[!?[^\]]+\]|.", wildcard, re.DOTALL)
    try:
        return re.compile("".join(map(_translate, tokens)), re.DOTALL)
    except re.error as error:
        raise refused(f"Invalid wildcard {wildcard}: {error.msg}") from None


def _translate(token: str) -> str:
    if token.startswith("[") and len(token) > 1:
        return "[" + re.sub("^!", "^", token[1:-1].replace("\\", "\\\\").replace("[", r"\[")) + "]"
    return _TOKENS.get(token) or re.escape(token)
