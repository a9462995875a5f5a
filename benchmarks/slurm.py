"""Real Slurm's whole run, beside the least time that any schedule of its scenarios could take."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.runs import certificates_in, certify
from benchmarks.support import Row, seconds

SLURM = ("--backend=slurm", "--runtime=container")


def rows() -> Iterator[Row]:
    certify(*SLURM, "-m", "DW-008")  # Builds the image.
    with tempfile.TemporaryDirectory() as reports:
        before = _busy_seconds()
        wall = seconds(lambda: certify(*SLURM, f"--reports={reports}"))
        each_core = (_busy_seconds() - before) / len(os.sched_getaffinity(0))
        (certificate,) = certificates_in(Path(reports))
    longest = max(it["seconds"] for it in certificate["scenarios"])
    work = "Real Slurm, all profiles / its longest scenario, or its CPU time for each core"
    yield Row(work, wall, max(longest, each_core), "s", 1.5)


def _busy_seconds() -> float:
    """Of the whole machine, since the containers' processes are not our children."""
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system + times.irq + times.softirq)
