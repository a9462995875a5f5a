"""SIGHUP acts as SIGTERM, although the terminal is gone; under nohup it does nothing."""

import fcntl
import os
import pty
import signal
import subprocess
import termios
from pathlib import Path

import psutil
import pytest

from tests.harness.backends import LOCALLY, daemons_of, misbehaving, wait_for
from tests.harness.test_endings import heed_signals, is_alive
from tests.support import MOUNTPROOF, Run

FAKE = [*MOUNTPROOF, "fake", "datawarp", *LOCALLY]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}


def take_terminal():
    heed_signals()
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_closing_the_terminal_still_writes_the_reports(tmp_path, workers):
    backend = misbehaving(tmp_path, "daemon-and-hang", once=True, options={"turn": 3})
    command = [*MOUNTPROOF, "certify", backend, "-m", "core", workers, *LOCALLY]
    terminal, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = psutil.Popen(command, cwd=tmp_path, preexec_fn=take_terminal, **streams)
    os.close(theirs)
    with os.fdopen(terminal, errors="replace") as screen:
        assert any("] passed" in line for line in screen)
        wait_for(lambda: daemons_of(tmp_path))
        family = process.children(recursive=True)
    run = Run(process.wait(120), "", tmp_path / "reports")
    assert run.status == 3
    assert run.certificate()["problems"] == ["the run was interrupted"]
    assert run.scenarios("passed")
    wait_for(lambda: not any(map(is_alive, family)))


def test_a_fake_that_stays_up_ends_in_good_order():
    with subprocess.Popen(FAKE, preexec_fn=heed_signals, **PIPES) as process:
        assert process.stdout.readline().startswith(b"export ")
        # It has printed its variables once it waits for news on its socket.
        wait_for(lambda: "poll" in Path(f"/proc/{process.pid}/wchan").read_text())
        process.send_signal(signal.SIGHUP)
        assert process.wait(120) == 0


def test_a_fakes_command_gets_the_signal_and_decides_the_status():
    script = "trap 'kill $!; exit 7' HUP; tail -f /dev/null & echo up; wait"
    command = [*FAKE, "--", "sh", "-c", script]
    with subprocess.Popen(command, preexec_fn=heed_signals, **PIPES) as process:
        assert process.stdout.readline() == b"up\n"
        wait_for(lambda: Path(f"/proc/{process.pid}/wchan").read_text() == "do_wait")
        process.send_signal(signal.SIGHUP)
        assert process.wait(120) == 7


def test_under_nohup_it_stays_ignored():
    command = ["nohup", *FAKE, "--", "sh", "-c", "echo up; read line; dwstat"]
    with subprocess.Popen(command, **PIPES) as process:
        assert process.stdout.readline() == b"up\n"
        for each in (process, *psutil.Process(process.pid).children()):
            each.send_signal(signal.SIGHUP)
        process.communicate(b"\n", 120)
        assert process.returncode == 0
