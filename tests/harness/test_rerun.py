"""The Rerun line repeats a failure, and loses nothing of the run that printed it."""

import json
import re
import shlex

from tests.harness.backends import LOCALLY
from tests.support import mountproof

BACKEND = "reference-winvolume+needs-volume-name"


def submitted_scripts(reports):
    """They hold the scenario's random values."""
    logs = sorted(reports.glob("evidence/WV-001/*/protocol.log"))
    return [re.findall(r'"script": .*', log.read_text()) for log in logs]


def test_it_repeats_the_failure_beside_the_runs_reports(tmp_path):
    arguments = ["--backend", BACKEND, "-m", "WV-001 or WV-002", "--reports", "my reports"]
    first = mountproof("certify", *arguments, "--timeout-scale=2", *LOCALLY, cwd=tmp_path)
    reports = tmp_path / "my reports"
    before = {path: path.read_bytes() for path in reports.rglob("*") if path.is_file()}

    line = re.search(r"Rerun +mountproof (.* -m WV-001)$", first.stdout, re.M)[1]
    again = mountproof(*shlex.split(line), cwd=tmp_path)

    assert (first.returncode, again.returncode) == (1, 1)
    assert {path: path.read_bytes() for path in before} == before
    assert list(tmp_path.iterdir()) == [reports]
    folders = (reports / BACKEND, reports / "rerun/WV-001" / BACKEND)
    original, repeated = (json.loads((it / "certificate.json").read_text()) for it in folders)
    assert (repeated["seed"], repeated["timeout_scale"]) == (original["seed"], 2)
    assert any(submitted_scripts(folders[0]))
    assert submitted_scripts(folders[0]) == submitted_scripts(folders[1])
