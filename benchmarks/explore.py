"""`mountproof explore`: its workers on real Slurm, its shrinking, and its memory."""

import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import psutil

from benchmarks.support import MIB, Row

MINUTES = 5
EARLY, LATE = 50, 500


def rows() -> Iterator[Row]:
    memory = _memory_by_history()
    yield Row(f"Memory after {LATE} / {EARLY} histories", memory[LATE], memory[EARLY], "MiB", 1.2)
    alone, together = _explore_slurm("-n1"), _explore_slurm()
    counts = (len(re.findall("^history ", output, re.M)) for output in (alone, together))
    yield Row("Real Slurm, one worker / the default workers", next(counts), next(counts), "", 0.2)
    if runs := [int(it) for it in re.findall(r"(\d+) runs to examine", together)]:
        yield Row("Runs to confirm and shrink a finding / 30", statistics.median(runs), 30, "", 1)


def _command(reports: str, *arguments: str) -> list[str]:
    explore = [sys.executable, "-m", "mountproof", "explore", "--seed=1"]
    return [*explore, f"--reports={reports}", *arguments]


def _explore_slurm(*arguments: str) -> str:
    with tempfile.TemporaryDirectory() as reports:
        command = _command(reports, "--backend=slurm", f"--minutes={MINUTES}", *arguments)
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise RuntimeError(done.stdout[-6000:] + done.stderr)
    return done.stdout


def _memory_by_history() -> dict[int, float]:
    """Of the command and its lasting helpers. A few more histories keep them alive."""
    arguments = ("--backend=reference-datawarp", "--runtime=process", f"--histories={LATE + 20}")
    memory = {}
    with tempfile.TemporaryDirectory() as reports:
        process = psutil.Popen(_command(reports, *arguments), stdout=subprocess.PIPE, text=True)
        ended = (line for line in process.stdout if line.startswith("history "))
        for count, _ in enumerate(ended, 1):
            if count in (EARLY, LATE):
                memory[count] = sum(it.memory_info().rss for it in _lasting(process)) / MIB
        if process.wait():
            raise RuntimeError("the reference did not pass")
    return memory


def _lasting(process: psutil.Process) -> list[psutil.Process]:
    """It, the server that forks the runs, the reapers, and the daemons below those."""
    children = process.children()
    reapers = [it for it in children if it.cmdline()[-1].endswith("reaper_process.py")]
    return [process, *children, *(daemon for it in reapers for daemon in it.children())]
