"""What the docs of release 0.1.0 name still works."""

import importlib
import re
import subprocess
import sys

import pytest

from mountproof import authoring
from mountproof.catalog.backend import find_backend
from mountproof.catalog.suite import find_suite
from mountproof.cli import main
from mountproof.config.toml_file import read_toml, validate
from tests.support import ROOT, mountproof

IMPORTS = {
    "mountproof.driver": "Driver DriverError serve",
    "mountproof.backends.wine.session": "Session windows_path",
    "mountproof.fakes.batch.embedded": "serve",
    "mountproof.fakes.batch.fixture": "fake_batch",
    "mountproof.fakes.datawarp.fixture": "fake_datawarp datawarp datawarp_world running_datawarp",
    "mountproof.fakes.winvolume.fixture": "fake_winvolume",
}
COMMANDS = {
    "certify": "--backend --runtime --reports --timeout-scale --seed --shuffle --mutants",
    "verify": "--require",
    "list": "--suite suites profiles requirements backends mutants",
    "fake": "--world --runtime",
    **dict.fromkeys(("init", "show", "schema", "doctor"), "usage"),
}
EVERY_KEY = """
name = "acme"
suite = "datawarp"
driver = ["{python}", "driver.py"]
description = "every key"
profiles = ["core", "staging"]
timeout_scale = 2
parallel = false
scenarios_per_core = 3
preload = ["json"]
pass_env = ["ACME"]
mounts = ["image"]
process_limit = 100
self_test = false
mutants = "mountproof.backends.reference_datawarp.mutants"
checks = "mountproof.backends.slurm.checks"
options = { prefix = "/opt/acme" }
known_failures = { DW-001 = "ticket 1" }

[build]
context = "image"
debian = "bookworm"
on = "fakes"
args = { A = "1" }
include = ["."]
unless_option = "absent"
"""


@pytest.mark.parametrize("module", IMPORTS)
def test_an_import_path(module):
    imported = importlib.import_module(module)
    assert [name for name in IMPORTS[module].split() if not hasattr(imported, name)] == []


def test_the_lint_as_a_module():
    done = subprocess.run([sys.executable, "-P", "-m", "mountproof.lint"], capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"The features and steps are clean.\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_its_flags(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    usage = capsys.readouterr().out
    assert [flag for flag in COMMANDS[command].split() if flag not in usage] == []


def test_every_flag_of_certify_at_once(tmp_path):
    flags = "--backend reference-winvolume --runtime process --timeout-scale 2 --seed 1 --shuffle"
    done = mountproof("certify", *flags.split(), "--reports", tmp_path, "-m", "WV-001", "-n2", "-x")
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_key_of_backend_toml(tmp_path):
    (tmp_path / "image").mkdir()
    (tmp_path / "image/Dockerfile").touch()
    (tmp_path / "backend.toml").write_text(EVERY_KEY)
    backend = find_backend(str(tmp_path), tmp_path)
    assert (backend.profiles, backend.build.debian) == (["core", "staging"], "bookworm")
    in_an_image = 'name = "acme"\nsuite = "datawarp"\ndriver = "slurm"\nimage = "acme:1"'
    (tmp_path / "backend.toml").write_text(in_an_image)
    assert find_backend(str(tmp_path), tmp_path).file.image == "acme:1"


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/product/released_worlds/*.toml")), ids=lambda path: path.stem
)
def test_a_world_file_of_the_manual(path):
    suite = find_suite(path.stem.partition(".")[0])
    assert validate(suite.world_file, read_toml(path), path).model_fields_set


def test_every_name_for_authors_is_there_and_documented():
    manual = (ROOT / "docs/authoring.md").read_text()
    assert all(getattr(authoring, name) is not None for name in dir(authoring))
    assert [name for name in dir(authoring) if not re.search(rf"`@?{name}\b", manual)] == []
