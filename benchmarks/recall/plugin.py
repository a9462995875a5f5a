"""A pytest plugin for `certify`: it logs each result, and runs a list of scenarios in order.

It is loaded beside the code of the measured commit, so it imports nothing of mountproof.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

import pytest


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Runner(json.loads(Path("scenarios.json").read_text())))


class Runner:
    def __init__(self, scenarios: list[str] | None) -> None:
        self._scenarios = scenarios
        self._latest: dict[str, Any] = {}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._scenarios is not None:
            by_id = {item.nodeid: item for item in items}
            items[:] = [by_id[scenario] for scenario in self._scenarios]

    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        """As `-x`, but a failure is repeated here, since a new run costs more than a scenario."""
        if self._scenarios is None:
            return None
        for item in session.items:
            if not self._passes(item) and (self._latest["traceback"] or not self._passes(item)):
                break
        return True

    def _passes(self, item: pytest.Item) -> bool:
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        return self._latest["outcome"] not in ("failed", "error")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not hasattr(report, "mountproof_result"):
            return
        result = json.loads(report.mountproof_result)
        log = result["files"].get("driver.log", "")
        self._latest = {
            "scenario": report.nodeid,
            "outcome": result["outcome"],
            "seconds": result["seconds"],
            "message": result["cause"] or f"{result['expected']}: {result['observed']}",
            "traceback": "Traceback (most recent call last)" in log,
            "reached": sorted(set(re.findall(r"<reached (\S+)>", log))),
        }
        with Path(os.environ["RECALL_LOG"]).open("a") as file:
            print(json.dumps(self._latest), file=file)
