"""The reaper starts programs under any Python, and says why when it dies."""

import contextlib
import os
import signal
import sys

import pytest

from mountproof.base.errors import HarnessError
from mountproof.config.program import PYTHON, Program, Streams
from mountproof.runtime.reaper import Reaper


def output_through(reaper, directory, *command):
    with (directory / "output").open("w+") as file:
        running = reaper.start(Program(list(command), directory), Streams(*[file.fileno()] * 3))
        assert running.exit_status(120) == 0
    return (directory / "output").read_text()


@pytest.fixture
def reaper():
    with contextlib.closing(Reaper()) as reaper:
        yield reaper


@pytest.fixture
def python_without_spawn(tmp_path, monkeypatch):
    """conda-forge's builds lack these, or part of them."""
    lacking = ("posix_spawn", "posix_spawnp", "pidfd_open", "memfd_create")
    (tmp_path / "sitecustomize.py").write_text(
        f"import os\nfor name in {lacking}:\n    vars(os).pop(name, None)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


@pytest.mark.usefixtures("python_without_spawn")
def test_a_program_leads_its_own_session_without_posix_spawn(tmp_path):
    script = "import os; print(os.getsid(0) == os.getpid(), os.getcwd())"
    with contextlib.closing(Reaper()) as reaper:
        assert output_through(reaper, tmp_path, PYTHON, "-c", script) == f"True {tmp_path}\n"


def test_a_program_heeds_the_signals_that_its_reaper_outlives(reaper, tmp_path):
    output_through(reaper, tmp_path, "true")
    numbers = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
    for number in numbers:
        os.kill(reaper._process.pid, number)
    ignored = output_through(reaper, tmp_path, "grep", "SigIgn", "/proc/self/status").split()[1]
    assert [n for n in (*numbers, signal.SIGPIPE) if int(ignored, 16) >> n - 1 & 1] == []


def test_a_reaper_that_crashes_shows_its_own_error(reaper):
    with pytest.raises(HarnessError, match=r"(?s)has died: Traceback.*KeyError: 'timeout'"):
        reaper._ask("status")


def test_a_reaper_that_is_killed_shows_its_status(reaper, tmp_path):
    reaper._process.kill()
    with pytest.raises(HarnessError, match="has died: it ended with status -9"):
        output_through(reaper, tmp_path, sys.executable, "-V")
