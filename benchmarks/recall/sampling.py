"""Judge changes in the seed's order, several at once, until enough of them count."""

import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future

from benchmarks.recall.changes import Change
from benchmarks.recall.judge import Verdict

Judged = list[tuple[Change, Verdict]]


def sample(
    changes: list[Change], count: int, judge: Callable[[Change], Verdict], pool: Executor
) -> list[Future[Judged]]:
    """Each task ends at one change that counts, so timing cannot alter which are judged."""
    queue = deque(changes)

    def until_one_counts() -> Judged:
        judged: Judged = []
        while not judged or judged[-1][1].outcome == "crashed":
            try:
                change = queue.popleft()
            except IndexError:
                break
            verdict = judge(change)
            judged.append((change, verdict))
            place = f"{change.id} {change.file}:{change.line}"
            sys.stderr.write(f"{verdict.outcome:8} {place}  {verdict.detail[:100]}\n")
        return judged

    return [pool.submit(until_one_counts) for _ in range(min(count, len(changes)))]
