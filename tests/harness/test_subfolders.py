"""A feature file in a subfolder counts like any other."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from mountproof.base.package import digest, folder
from mountproof.catalog.requirements import cases_of
from mountproof.catalog.suite import find_suite
from tests.harness.backends import LOCALLY, TWO_SCENARIOS
from tests.support import certify


@pytest.fixture
def nested(tmp_path):
    """A copy of the package, in which the file of WV-001 lies two folders further down."""
    package = tmp_path / "lib/mountproof"
    own_folders = ("backends", "fakes", "features", "steps")
    shutil.copytree(folder("runtime").parent, package, ignore=lambda *_: own_folders)
    for name in own_folders:
        shutil.copytree(folder(name), package / name)
    file = package / cases_of(find_suite("winvolume"))[0].file
    (file.parent / "zone/one").mkdir(parents=True)
    return file.rename(file.parent / "zone/one" / file.name)


@pytest.fixture
def variables(tmp_path):
    return os.environ | {"PYTHONPATH": str(tmp_path / "lib")}


def test_it_is_run_named_and_digested(tmp_path, nested, variables):
    backend = "reference-winvolume+needs-volume-name"
    run = certify(tmp_path, "--backend", backend, *TWO_SCENARIOS, *LOCALLY, env=variables)
    name = f"features/winvolume/zone/one/{nested.name}"
    assert run.requirements("failed") == {"WV-001"}, run.output
    assert f" {name}:" in run.output
    cucumber = json.loads((run.reports / backend / "cucumber.json").read_text())
    assert name in [feature["uri"] for feature in cucumber]
    files = [*sorted(nested.parents[2].glob("*.feature")), nested]
    assert run.certificate()["digests"]["scenarios"] == digest(*(f.read_bytes() for f in files))


def test_it_is_linted(nested, variables):
    nested.write_text("#DW lost\n" + nested.read_text())
    lint = [sys.executable, "-P", "-m", "mountproof.lint"]
    done = subprocess.run(lint, env=variables, capture_output=True, text=True)
    assert f"features/winvolume/zone/one/{nested.name}:1: this is a comment" in done.stdout
