"""A reader that leaves early, as `| head` does, changes neither the reports nor the status."""

import os
import subprocess

from tests.harness.backends import LOCALLY, TWO_SCENARIOS
from tests.support import MOUNTPROOF


def test_a_closed_pipe_leaves_the_gates_status(tmp_path):
    backend = "reference-winvolume+needs-volume-name"
    command = [*MOUNTPROOF, "certify", "--backend", backend, *TWO_SCENARIOS, *LOCALLY]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = subprocess.run(
            command, cwd=tmp_path, env=buffered, stdout=pipe, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (1, "")
    assert "**WV-001** failed" in (tmp_path / "reports" / backend / "summary.md").read_text()
