"""The examples on the fake's pages work as printed."""

import re
import subprocess
import sys
import tomllib

from mountproof.fakes.batch.fixture import mock_batch
from tests.support import ROOT


def example(language, name="batch.md"):
    page = (ROOT / "docs" / "fakes" / name).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_world_file_loads():
    with mock_batch(**tomllib.loads(example("toml"))) as world:
        assert world.bucket_files("work") == {"in/a.txt": "1"}


def test_the_world_file_with_a_template_an_export_and_a_secret_loads():
    with mock_batch(**tomllib.loads(example("toml", "compute.md"))) as world:
        assert world.nfs_files("10.0.0.2:/share") == {"in/a.txt": "1"}


def test_the_unit_test_passes(tmp_path):
    (tmp_path / "test_example.py").write_text(example("python"))
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
