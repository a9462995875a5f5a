"""A machine too busy to give a backend its turn cannot fail it."""

import os

import pytest

from tests.harness.backends import LOCALLY, TWO_SCENARIOS, write_backend
from tests.support import certify

MUTANT = {"options": {"mutant": "needs-volume-name"}}


@pytest.mark.parametrize(
    ("keys", "core_share", "status", "outcome"),
    [
        (MUTANT, 1, 1, "failed"),
        (MUTANT, 1 / 100, 3, "error"),
        ({**MUTANT, "known_failures": {"WV-001": "ours"}}, 1 / 100, 0, "failed"),
        ({}, 1 / 100, 0, "passed"),
    ],
    ids=["idle", "starved", "known", "correct"],
)
def test_starvation_turns_only_a_new_failure_into_an_error(
    tmp_path, keys, core_share, status, outcome
):
    (tmp_path / "share.py").write_text(
        f"import time\ntime.thread_time = lambda: time.monotonic() * {core_share}"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    arguments = [write_backend(tmp_path, "acme", **keys), *TWO_SCENARIOS, *LOCALLY, "-n0"]
    run = certify(tmp_path, *arguments, "-p", "share", env=environment)
    assert run.status == status, run.output
    assert run.scenarios(outcome)
    assert ("too busy" in run.output) == (outcome == "error")
