"""Cromwell runs the documented workflow, and fails the scenarios of its true defects."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.batch_clients.verdicts import certify_client
from tests.support import ROOT

pytestmark = pytest.mark.matrix

PAGE = (ROOT / "docs/backends/cromwell.md").read_text()
# The buckets end with the command, so they are read as a part of it.
CROMWELL_THEN_DOWNLOAD = """#!{python}
import json, pathlib, subprocess, sys
from google.cloud import storage
status = subprocess.call([{cromwell!r}, *sys.argv[1:]])
files = {{blob.name: blob.download_as_text() for blob in storage.Client().list_blobs("work")}}
pathlib.Path("bucket.json").write_text(json.dumps(files))
sys.exit(status)
"""
DEFECTS = {
    "GB-002": "exited with Success(0)",
    "GB-007": "exited with Success(0)",
    "GB-014": "CANCELLED",
    "GB-045": "ALREADY_EXISTS",
    "GB-076": "my  reads",
}
SEED_WITH_TWO_SPACES = "--seed=1690747944"


def test_cromwell_loses_the_cause_of_a_failure_and_is_not_certified(tmp_path):
    run = certify_client(tmp_path, "cromwell", DEFECTS, SEED_WITH_TWO_SPACES)
    assert run.certificate()["backend"]["version"] == "89"
    assert run.certificate()["profiles"]["core"] == "failed"


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)[1]


@pytest.fixture
def cromwell(tmp_path):
    create = ["micromamba", "create", "-qy", "-p", tmp_path / "conda", "-c", "conda-forge"]
    subprocess.run([*create, "cromwell=89"], check=True)
    return tmp_path / "conda/bin/cromwell"


def test_the_pages_command_takes_two_tasks_to_success(tmp_path, cromwell):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    wrapper = tmp_path / "cromwell"
    wrapper.write_text(CROMWELL_THEN_DOWNLOAD.format(python=sys.executable, cromwell=str(cromwell)))
    wrapper.chmod(0o755)
    path = f"{tmp_path}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        block("sh"),
        shell=True,
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=1500,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "scripted" not in done.stderr
    printed = json.loads(re.search(r'^\{\n  "outputs".*?^\}', done.stdout, re.M | re.S)[0])
    assert printed["outputs"] == json.loads(block("json").replace("WORKFLOW-ID", printed["id"]))
    bucket = json.loads((tmp_path / "bucket.json").read_text())
    counts = printed["outputs"]["count.counts"].removeprefix("gs://work/")
    assert bucket[counts] == "pear 3\napple 2\nfig 1\n"
    assert [text.strip() for name, text in bucket.items() if name.endswith("/rc")] == ["0", "0"]
