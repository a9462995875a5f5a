"""A machine too busy to give a backend its turn cannot fail it."""

import os

import pytest

from tests.harness.backends import LOCALLY, write_backend
from tests.support import certify

DATAWARP = {"suite": "datawarp", "driver": "reference-datawarp", "timeout_scale": 0.1}
LATE = {**DATAWARP, "options": {"mutant": "leaks-after-failure"}}
WRONG = {**DATAWARP, "options": {"mutant": "retries-failed-script"}}


@pytest.mark.parametrize(
    ("keys", "core_share", "status", "outcome"),
    [
        (LATE, 1, 1, "failed"),
        (LATE, 1 / 100, 3, "error"),
        (WRONG, 1 / 100, 1, "failed"),
        ({**LATE, "known_failures": {"DW-012": "ours"}}, 1 / 100, 0, "failed"),
        ({**DATAWARP, "timeout_scale": 1}, 1 / 100, 0, "passed"),
    ],
    ids=["idle", "starved", "ran twice", "known", "correct"],
)
def test_starvation_turns_only_a_missed_deadline_into_an_error(
    tmp_path, keys, core_share, status, outcome
):
    (tmp_path / "share.py").write_text(
        f"import time\ntime.thread_time = lambda: time.monotonic() * {core_share}"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    arguments = [write_backend(tmp_path, "acme", **keys), "-m", "DW-012", *LOCALLY, "-n0"]
    run = certify(tmp_path, *arguments, "-p", "share", env=environment)
    assert run.status == status, run.output
    assert run.scenarios(outcome)
    assert ("too busy" in run.output) == (outcome == "error")
