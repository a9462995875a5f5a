"""Repeat shuffled runs with every core loaded, and compare each scenario's outcome.

`python -m benchmarks.steadiness RUNS [arguments of certify]`
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.runs import certificates_in, run_certify

# It ends when its input does, so it cannot outlive us.
BURNER = "import select\nwhile not select.select([0], [], [], 0)[0]: sum(range(10**6))"

Outcomes = dict[tuple[str, str, str], str]


def main(runs: int, arguments: list[str]) -> int:
    with ExitStack() as stack:
        for _ in os.sched_getaffinity(0):
            stack.enter_context(
                subprocess.Popen([sys.executable, "-c", BURNER], stdin=subprocess.PIPE)
            )
        first: Outcomes = {}
        unsteady = sum(not _agrees(first, run + 1, arguments) for run in range(runs))
    print(f"{runs - unsteady} of {runs} runs passed their gate with the outcomes of the first")
    return bool(unsteady)


def _agrees(first: Outcomes, run: int, arguments: list[str]) -> bool:
    reports, started = Path(tempfile.mkdtemp(prefix="steadiness-")), time.monotonic()
    status = run_certify(reports, "--shuffle", *arguments).returncode
    certificates = certificates_in(reports)
    outcomes = {
        (certificate["backend"]["name"], each["requirement"], each["name"]): each["outcome"]
        for certificate in certificates
        for each in certificate["scenarios"]
    }
    changed = {key: now for key, now in outcomes.items() if first.setdefault(key, now) != now}
    print(
        f"Run {run}: seed {certificates[0]['seed']}, {time.monotonic() - started:.0f} s, "
        f"load {os.getloadavg()[0]:.0f}, exit {status}, {dict(Counter(outcomes.values()))}",
        flush=True,
    )
    if status or changed:
        print(f"  changed: {changed}; the reports are in {reports}", flush=True)
        return False
    shutil.rmtree(reports)
    return True


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
