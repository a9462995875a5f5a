"""Sizes as DataWarp reads and prints them."""

import math
import re
from fractions import Fraction
from typing import Literal

from mountproof.fakes.datawarp.errors import DataWarpError

GbMeaning = Literal["decimal", "binary"]
Units = Literal["bytes", "nodes"]
PREFIXES = "KMGTP"
MAX_BYTES = 2**63 - 1
SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) ?(?:([KMGTP])(iB|B)?|B)?", re.ASCII | re.IGNORECASE)
NODES = re.compile(r"(\d{1,18})n(?:odes?)?", re.ASCII | re.IGNORECASE)


def parse_capacity(text: str, gb: GbMeaning = "decimal") -> tuple[int, Units]:
    """A size, or a number of storage nodes such as 2N."""
    if match := NODES.fullmatch(text.strip()):
        return int(match[1]), "nodes"
    return parse_size(text, gb), "bytes"


def parse_size(text: str, gb: GbMeaning = "decimal") -> int:
    """Bytes in `text`. G and GiB are binary; GB was too, for Slurm before 17.02.6."""
    match = SIZE.fullmatch(text.strip())
    if not match:
        raise DataWarpError(f"invalid size {text[:40]!r}: write a number and a unit, like 200GiB")
    number, prefix, suffix = match.groups("")
    base = 1000 if suffix.upper() == "B" and gb == "decimal" else 1024
    power = PREFIXES.index(prefix.upper()) + 1 if prefix else 0
    size: int = math.ceil(Fraction(number) * base**power)
    if size > MAX_BYTES:
        raise DataWarpError(f"size {text!r} is too large")
    return size


def format_size(size: int) -> str:
    """At most two decimals of the largest binary unit, like 832.5TiB."""
    for power in range(len(PREFIXES), 0, -1):
        if size >= 1024**power:
            number = f"{size / 1024**power:.2f}".rstrip("0").rstrip(".")
            return f"{number}{PREFIXES[power - 1]}iB"
    return str(size)
