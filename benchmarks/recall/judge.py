"""Decide what became of each change to one reference. All progress is kept in files."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from benchmarks.recall import NoVerdict
from benchmarks.recall.changes import Change
from benchmarks.recall.snapshot import Snapshot

MAX_RUNS = 8
IMPORT_FAILED = re.compile(r"that preloads .* did not start: .*File \"", re.S)
SHORTEST_WAIT_SECONDS = 1
"""No time limit can have run out in a scenario that was quicker than this."""


class Attempt(BaseModel):
    """One run of one scenario, as plugin.py logs it."""

    scenario: str
    outcome: str
    seconds: float = 0
    message: str = ""
    traceback: bool = False
    reached: set[str] = set()

    @property
    def is_clean(self) -> bool:
        return self.outcome in ("passed", "not-applicable")

    @property
    def is_void(self) -> bool:
        is_starved = self.outcome == "error" and "machine is too busy" in self.message
        return (is_starved and not self.traceback) or self.outcome == "not-run"


class Verdict(BaseModel):
    outcome: Literal["caught", "survived", "crashed"]
    detail: str
    attempt: Attempt | None = None


def read_log(log: Path) -> list[Attempt]:
    lines = log.read_text().splitlines() if log.exists() else []
    return [Attempt.model_validate_json(line) for line in lines]


def weigh(scenarios: list[str], attempts: list[Attempt]) -> Verdict | list[str]:
    """The verdict, or the scenarios that are still to run. Only a traceback needs no repeat."""
    tries = defaultdict(list)
    for attempt in attempts:
        if not attempt.is_void:
            tries[attempt.scenario].append(attempt)
    left = [name for name in scenarios if not any(each.is_clean for each in tries[name])]
    if not left:
        detail = f"{len(scenarios)} scenarios pass" if scenarios else "no scenario reaches it"
        return Verdict(outcome="survived", detail=detail)
    troubles = tries[left[0]]
    if len(troubles) < 2 and not any(each.traceback for each in troubles):
        return left
    is_catch = all(each.outcome == "failed" and not each.traceback for each in troubles)
    detail = left[0].rpartition("::test_")[2]
    return Verdict(outcome="caught" if is_catch else "crashed", detail=detail, attempt=troubles[-1])


def most_varied_first(reached: dict[str, set[str]]) -> list[str]:
    """Each scenario adds the most lines to those before it, so that a failure comes early."""
    left = dict(sorted(reached.items()))
    order: list[str] = []
    covered: set[str] = set()
    while left:
        if all(lines <= covered for lines in left.values()):
            covered.clear()
        order.append(max(left, key=lambda name: len(left[name] - covered)))
        covered |= left.pop(order[-1])
    return order


class Judge:
    def __init__(self, snapshot: Snapshot, reference: str, results: Path) -> None:
        self._snapshot = snapshot
        self._reference = reference
        self._results = results
        results.mkdir(parents=True, exist_ok=True)
        self._reached = {attempt.scenario: attempt.reached for attempt in self._control()}

    def verdict(self, change: Change) -> Verdict:
        stored = self._results / f"{change.id}.json"
        if not stored.exists():
            draft = stored.with_suffix(".draft")
            draft.write_text(self._decide(change).model_dump_json())
            draft.replace(stored)
        return Verdict.model_validate_json(stored.read_text())

    def _control(self) -> list[Attempt]:
        """Its trace also shows that the driver imports the copy, since only that has the probe."""
        stored, log = self._results / "control.jsonl", self._results / "control.draft"
        if not stored.exists():
            log.unlink(missing_ok=True)
            status, output = self._snapshot.certify(self._reference, None, None, log)
            if status:
                raise NoVerdict(f"reference-{self._reference} does not pass unchanged:\n{output}")
            if not any(attempt.reached for attempt in read_log(log)):
                raise NoVerdict(f"the driver of reference-{self._reference} did not run the copy")
            log.replace(stored)
        return read_log(stored)

    def _decide(self, change: Change) -> Verdict:
        places = {f"{change.file}:{line}" for line in change.statement}
        reaching = {name: lines for name, lines in self._reached.items() if lines & places}
        scenarios = most_varied_first(reaching)
        log = self._results / f"{change.id}.jsonl"
        output = ""
        for _ in range(MAX_RUNS):
            state = weigh(scenarios, read_log(log))
            if isinstance(state, list):
                output = self._snapshot.certify(self._reference, change, state, log)[1]
                if IMPORT_FAILED.search(output):
                    return Verdict(outcome="crashed", detail="on import")
            elif state.outcome == "caught" and self._is_doubtful(state):
                log.unlink()
            else:
                return state
        raise NoVerdict(f"no steady result for {change.id}; is the machine too busy?\n{output}")

    def _is_doubtful(self, catch: Verdict) -> bool:
        """Whether the machine is now too slow for the unchanged reference as well."""
        if catch.attempt is None or catch.attempt.seconds < SHORTEST_WAIT_SECONDS:
            return False
        scenarios = [catch.attempt.scenario]
        return self._snapshot.certify(self._reference, None, scenarios, Path(os.devnull))[0] != 0
