"""Measure how many of mutmut's changes to the reference backends `certify` catches."""

import argparse
import os
import signal
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from urllib.parse import quote

from benchmarks.recall import NoVerdict
from benchmarks.recall.changes import Change, changes_to, shuffled
from benchmarks.recall.judge import Judge
from benchmarks.recall.report import EXCUSED, TARGET_PERCENT, read_excuses, report
from benchmarks.recall.sampling import Judged, sample
from benchmarks.recall.snapshot import Snapshot, git

REFERENCES = ("datawarp", "datawarp-portable", "batch", "winvolume")
"""The slowest first, so that the others fill the time in which its last survivors run."""
JOBS_PER_CORE = 5


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if unknown := set(options.references) - set(REFERENCES):
        parser.error(f"no reference {min(unknown)}; choose from {', '.join(REFERENCES)}")
    try:
        excuses = read_excuses(EXCUSED)
    except ValueError as error:
        parser.error(f"{EXCUSED}: {error}")
    try:
        judged = _measure(options)
    except (NoVerdict, KeyboardInterrupt) as error:
        print(f"{str(error) or 'Interrupted.'}\nThe same command resumes.", file=sys.stderr)
        return 3
    verdicts = [report(name, judged[name], excuses) for name in judged]
    return 0 if all(verdicts) else 1


def _measure(options: argparse.Namespace) -> dict[str, Judged]:
    commit = git("rev-parse", "--verify", f"{options.commit}^{{commit}}").decode().strip()
    seed = options.seed or commit
    print(f"commit {commit}, seed {seed}", flush=True)
    if options.commit == "HEAD" and git("status", "--porcelain"):
        print("The tree is dirty: only what is committed is measured.", flush=True)
    results = options.results.resolve() / commit / f"seed-{quote(seed, safe='')}"
    with tempfile.TemporaryDirectory(prefix="recall-") as root:
        snapshot = Snapshot(Path(root), seed)
        snapshot.export(commit)
        changes = _candidates(snapshot, options.references or REFERENCES, set(options.only))
        judges = {name: Judge(snapshot, name, results / name) for name in changes}
        pool = ThreadPoolExecutor(options.jobs)
        try:
            tasks = {
                name: sample(changes[name], options.changes, judges[name].verdict, pool)
                for name in changes
            }
            wait([task for name in tasks for task in tasks[name]])
            return {name: [it for task in tasks[name] for it in task.result()] for name in tasks}
        finally:
            snapshot.stopping.set()
            pool.shutdown(cancel_futures=True)


def _candidates(
    snapshot: Snapshot, names: Sequence[str], only: set[str]
) -> dict[str, list[Change]]:
    found = {name: shuffled(changes_to(snapshot.folder(name)), snapshot.seed) for name in names}
    if unknown := only - {change.id for name in found for change in found[name]}:
        raise NoVerdict(f"this commit has no change {', '.join(sorted(unknown))}")
    wanted = {name: [it for it in found[name] if not only or it.id in only] for name in found}
    return {name: changes for name, changes in wanted.items() if changes}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.recall",
        description=__doc__,
        epilog=f"Exit status: 0 each adjusted figure is at least {TARGET_PERCENT}%, 1 one is not, "
        "2 bad usage, 3 the measurement did not finish.",
    )
    add = parser.add_argument
    jobs = JOBS_PER_CORE * len(os.sched_getaffinity(0))
    add("references", nargs="*", help=f"default: {' '.join(REFERENCES)}")
    add(
        "--changes", type=_positive, default=60, metavar="N", help="to count for each (default: 60)"
    )
    add("--commit", default="HEAD", help="whose suites and references to measure (default: HEAD)")
    add("--seed", help="any text (default: the commit's hash)")
    add("--only", nargs="+", default=[], metavar="ID", help="judge these changes, not a sample")
    add("--jobs", type=_positive, default=jobs, metavar="N", help=f"at once (default: {jobs})")
    add("--results", type=Path, default=Path(".recall"), metavar="DIR", help="default: .recall")
    return parser


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("expected at least 1")
    return int(text)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main(sys.argv[1:]))
