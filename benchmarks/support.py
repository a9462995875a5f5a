"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

from mountproof.runtime.run_directory import RunDirectory

MIB = 2**20


class Row(NamedTuple):
    work: str
    ours: float
    beside: float
    unit: str
    target: float
    """The most that ours may be, as a multiple of the other."""


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(rounds: int, *works: Callable[[], object]) -> list[float]:
    """In seconds. They take turns, so that a change in the machine's load strikes all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def process_of(run_directory: RunDirectory, fake: str) -> psutil.Process:
    directory = str(run_directory.fake_directory(fake))
    family = psutil.Process().children(recursive=True)
    return next(process for process in family if directory in process.cmdline())
