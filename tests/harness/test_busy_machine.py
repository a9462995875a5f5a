"""A machine too busy to give a backend its turn cannot fail it."""

import os

import pytest

from tests.harness.backends import LOCALLY, TWO_SCENARIOS
from tests.support import certify

MUTANT = "reference-winvolume+needs-volume-name"


@pytest.mark.parametrize(
    ("backend", "load_per_core", "scale", "status", "outcome"),
    [
        (MUTANT, 15, 1, 1, "failed"),
        (MUTANT, 17, 1, 3, "error"),
        (MUTANT, 17, 2, 1, "failed"),
        ("reference-winvolume", 17, 1, 0, "passed"),
    ],
)
def test_a_failure_under_overload_is_an_error(
    tmp_path, backend, load_per_core, scale, status, outcome
):
    (tmp_path / "load.py").write_text(
        f"import os\nos.getloadavg = lambda: ({load_per_core} * os.cpu_count(), 0, 0)"
    )
    arguments = [f"--backend={backend}", f"--timeout-scale={scale}", "-p", "load"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    run = certify(tmp_path, *arguments, *TWO_SCENARIOS, *LOCALLY, "-n0", env=environment)
    assert run.status == status, run.output
    assert run.scenarios(outcome)
    assert ("too busy" in run.output) == (outcome == "error")
