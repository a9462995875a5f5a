"""However a run ends, its reports say so and nothing of it keeps running."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import docker
import psutil
import pytest

from tests.harness.backends import DRIVERS, TWO_SCENARIOS, daemons_of, misbehaving, wait_for
from tests.support import MOUNTPROOF, Run


def heed_signals():
    """Tests that were started with `&` or nohup would pass on that they ignore these."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


class StuckRun:
    """A run in which one driver has started a daemon, and hangs."""

    def __init__(self, directory, arguments):
        self.directory = directory
        self.reports = directory / "reports"
        with (directory / "output").open("w") as output:
            self.process = psutil.Popen(
                [*MOUNTPROOF, "certify", f"--reports={self.reports}", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=heed_signals,
            )

    def wait_until_stuck(self):
        # The daemon's parent has the same command line for a moment.
        def daemon():
            assert self.process.poll() is None, self.output
            with contextlib.suppress(OSError):
                return next((p for p in daemons_of(self.directory) if os.getsid(p.pid) == p.pid), 0)

        self.daemon = wait_for(daemon, seconds=900)
        self.run_directory = Path(self.daemon.environ()["HOME"]).parents[3]
        self.family = self.process.children(recursive=True)

    @property
    def output(self):
        return (self.directory / "output").read_text()

    def containers(self):
        with contextlib.closing(docker.from_env()) as client:
            return client.api.containers(all=True, filters={"name": self.run_directory.name})

    def finish(self):
        return Run(self.process.wait(120), self.output, self.reports)

    def must_leave_nothing(self):
        wait_for(lambda: not any(map(is_alive, [self.daemon, *self.family])))
        assert self.containers() == []
        assert not self.run_directory.exists()


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def stuck(tmp_path):
    runs = []

    def start(*arguments, runtime="process", **keys):
        backend = misbehaving(tmp_path, "daemon-and-hang", **keys)
        runs.append(StuckRun(tmp_path, [backend, f"--runtime={runtime}", *arguments]))
        runs[0].wait_until_stuck()
        return runs[0]

    yield start
    for run in runs:
        if run.process.poll() is None:
            run.process.kill()


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
@pytest.mark.parametrize(
    "send",
    [
        lambda pid: os.killpg(pid, signal.SIGINT),
        lambda pid: os.kill(pid, signal.SIGTERM),
        lambda pid: os.killpg(pid, signal.SIGHUP),
    ],
    ids=["ctrl-c", "sigterm", "sighup"],
)
def test_an_interrupted_run_reports_what_it_finished(stuck, send, workers):
    run = stuck("-m", "core", workers, once=True, options={"turn": 3})
    wait_for(lambda: "] passed" in run.output)
    send(run.process.pid)
    ended = run.finish()
    assert ended.status == 3, ended.output
    assert "Traceback" not in ended.output
    assert ended.certificate()["profiles"]["core"] == "incomplete"
    assert ended.certificate()["problems"] == ["the run was interrupted"]
    assert ended.scenarios("passed")
    assert not ended.scenarios("failed")
    run.must_leave_nothing()


@pytest.mark.parametrize("preload", [[], ["mountproof.driver"]], ids=["started", "forked"])
@pytest.mark.parametrize("runtime", ["process", "container"])
def test_sigkill_leaves_nothing_running(stuck, tmp_path, runtime, preload):
    (tmp_path / "image").mkdir()
    (tmp_path / "image/Dockerfile").write_text("ARG BASE\nFROM ${BASE}\n")
    build = {"context": "image", "on": "fakes"}
    run = stuck(
        *TWO_SCENARIOS, "-n2", runtime=runtime, build=build, mounts=[DRIVERS], preload=preload
    )
    assert bool(run.containers()) == (runtime == "container")
    run.process.kill()
    assert run.finish().certificate()["problems"] == ["the run has not finished"]
    run.must_leave_nothing()


def test_sigkill_of_fake_ends_its_command_and_what_that_started():
    command = [
        *MOUNTPROOF,
        "fake",
        "datawarp",
        "--",
        "sh",
        "-c",
        "tail -f /dev/null & echo up; wait",
    ]
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"up\n"
        family = process.children(recursive=True)
        # Only a harness that waits for its command has told the reaper of it.
        wait_for(lambda: Path(f"/proc/{process.pid}/wchan").read_text() == "do_wait")
        process.kill()
    wait_for(lambda: not any(map(is_alive, family)))


def test_containers_have_default_security_and_no_network(stuck):
    run = stuck(*TWO_SCENARIOS, runtime="container")
    (fake,) = run.containers()
    with contextlib.closing(docker.from_env()) as client:
        settings = client.api.inspect_container(fake)["HostConfig"]
    assert settings["NetworkMode"] == "none"
    assert not any(settings[key] for key in ("Privileged", "CapAdd", "SecurityOpt", "PortBindings"))
    assert all(Path(mount["Source"]).is_relative_to(run.run_directory) for mount in fake["Mounts"])
    assert run.run_directory.stat().st_mode & 0o077 == 0


def test_a_fake_killed_in_mid_run_gives_errors(stuck):
    run = stuck(*TWO_SCENARIOS, "-n0", once=True)
    (fake,) = [
        p for p in run.family if is_alive(p) and "mountproof.fakes.core.serve" in p.cmdline()
    ]
    fake.kill()
    for driver in run.family:
        if is_alive(driver) and str(DRIVERS / "misbehaving.py") in driver.cmdline():
            driver.kill()
    ended = run.finish()
    assert ended.status == 3
    assert [error["message"] for error in ended.scenarios("error")] == [
        "the winvolume fake has died"
    ] * 2
    run.must_leave_nothing()


def test_a_dead_worker_gives_an_error(stuck):
    run = stuck(*TWO_SCENARIOS, "-n1", once=True)

    # The reaper adopts the daemon only when the daemon's first parent has gone.
    def reaper():
        with contextlib.suppress(psutil.Error):
            parent = run.daemon.parent()
            return "reaper_process.py" in " ".join(parent.cmdline()) and parent

    wait_for(reaper).parent().kill()
    ended = run.finish()
    assert ended.status == 3, ended.output
    (error,) = ended.scenarios("error")
    assert error["message"] == "the worker that ran this scenario died"
    assert len(ended.scenarios("passed")) == 1
    run.must_leave_nothing()
