"""A pytest plugin for `certify`: it runs the listed scenarios in order, and logs their results.

It is loaded beside the code of the measured commit, so it imports nothing of mountproof.
"""

import json
import os
import re
from pathlib import Path

import pytest

sessions: list[pytest.Session] = []


def pytest_sessionstart(session: pytest.Session) -> None:
    sessions.append(session)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if (wanted := json.loads(Path("scenarios.json").read_text())) is not None:
        by_id = {item.nodeid: item for item in items}
        items[:] = [by_id[scenario] for scenario in wanted]


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    text = getattr(report, "mountproof_result", None)
    if text is None or hasattr(sessions[0].config, "workerinput"):
        return
    result = json.loads(text)
    log = result["files"].get("driver.log", "")
    attempt = {
        "scenario": report.nodeid,
        "outcome": result["outcome"],
        "seconds": result["seconds"],
        "message": result["cause"] or f"{result['expected']}: {result['observed']}",
        "traceback": "Traceback (most recent call last)" in log,
        "reached": sorted(set(re.findall(r"<reached (\S+)>", log))),
    }
    with Path(os.environ["RECALL_LOG"]).open("a") as file:
        print(json.dumps(attempt), file=file)
    if result["outcome"] in ("failed", "error"):
        # `-x` misses what goes wrong after the last step, such as a driver that does not stop.
        sessions[0].shouldfail = "a scenario did not pass"
