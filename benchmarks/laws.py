"""The references' scenarios with one judgement of the laws, beside the same ones without it.

This module is also the pytest plugin that takes the times, so both come from the same run of each
scenario. Further looks, while a backend cleans up, count for neither.
"""

import json
import os
import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest

from benchmarks.runs import certify
from benchmarks.support import Row
from mountproof.catalog.suite import Law, shipped_suites
from mountproof.run import laws

TIMES = "MOUNTPROOF_LAW_TIMES"


def rows() -> Iterator[Row]:
    for suite in shipped_suites():
        with tempfile.NamedTemporaryFile("r") as log, patch.dict(os.environ, {TIMES: log.name}):
            os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent)
            arguments = [f"--backend={suite.reference}", "--runtime=process", "-m", "not slow"]
            certify(*arguments, "-p", __name__)
            times = [json.loads(line) for line in log]
        without, looks = (sum(column) for column in zip(*times, strict=True))
        work = f"{suite.reference} with laws / without"
        yield Row(f"{work}: all scenarios", without + looks, without, "s", 1.1)
        share = statistics.median(look / rest for rest, look in times)
        typical = 1000 * statistics.median(rest for rest, _ in times)
        yield Row(f"{work}: the median scenario", typical * (1 + share), typical, "ms", 1.1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol() -> Iterator[None]:
    marks: list[float] = []
    in_force, breaches, judge = laws.in_force, laws.breaches, laws.judge

    def starting(*arguments: Any) -> dict[str, Law]:
        marks.append(time.perf_counter())
        return in_force(*arguments)

    def looking(chosen: Mapping[str, Law], history: object) -> object:
        found = breaches(chosen, history)
        marks.append(time.perf_counter())
        return found

    def ending(*arguments: Any) -> None:
        judge(*arguments)
        marks.append(time.perf_counter())

    began = time.perf_counter()
    with patch.multiple(laws, in_force=starting, breaches=looking, judge=ending):
        result = yield
    rest = time.perf_counter() - began - (marks[-1] - marks[0])
    with Path(os.environ[TIMES]).open("a") as log:
        print(json.dumps([rest, marks[1] - marks[0]]), file=log)
    return result
