"""A suite in a package of its own certifies its backend, with no change to mountproof."""

import os
import shutil
import sys

import pytest

from tests.support import ROOT, certify, mountproof, output_of

EXAMPLE = ROOT / "examples/scratch-suite"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    directory = tmp_path_factory.mktemp("suite")
    source = shutil.copytree(EXAMPLE, directory / "source")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps"]
    output_of(*pip, "--target", directory / "site", source)
    return os.environ | {"PYTHONPATH": str(directory / "site")}


@pytest.mark.parametrize("runtime", ["process", "container"])
def test_its_backend_is_certified(tmp_path, installed, runtime):
    run = certify(tmp_path, "--backend", EXAMPLE / "backend", "--runtime", runtime, env=installed)
    assert (run.status, run.certificate()["profiles"]) == (0, {"core": "certified"}), run.output
    assert mountproof("verify", run.reports / "scratch-runner", env=installed).returncode == 0


def test_its_law_catches_a_leak(tmp_path, installed):
    backend = shutil.copytree(EXAMPLE / "backend", tmp_path / "backend")
    text = (backend / "driver.py").read_text()
    leak = '        os.makedirs(os.environ["SCRATCH_ROOT"] + "/left", exist_ok=True)\n'
    (backend / "driver.py").write_text(
        text.replace("        self._states.app", leak + "        self._states.app")
    )
    run = certify(
        tmp_path, "--backend", backend, "--runtime=process", "--timeout-scale=0.2", env=installed
    )
    assert [each["laws"] for each in run.scenarios("failed")] == [["SC-002"]] * 2, run.output


def test_it_is_listed_and_linted(installed):
    assert "certifies a job runner" in mountproof("list", "suites", env=installed).stdout
    assert mountproof("lint", "--suite=scratch", env=installed).returncode == 0
