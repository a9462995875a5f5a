"""`isolate`: a client that ignores every proxy variable reaches nothing but the fake."""

import os
import socket
import sys
import tomllib

import pytest

from mountproof.catalog.backend import all_shipped
from tests.harness.backends import DRIVERS, LOCALLY, write_backend
from tests.support import certify, mountproof

CALLER = DRIVERS / "caller.py"
ONE_SCENARIO = ("-m", "GB-004", "-n", "0", "-x")


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def no_nsenter(tmp_path):
    return {**os.environ, "PATH": str(tmp_path)}


def caller(directory, port, **keys):
    keys |= {"suite": "batch", "driver": ["{python}", CALLER], "options": {"port": port}}
    return write_backend(directory, "caller", **keys)


@pytest.mark.parametrize(
    ("runtime", "keys"), [("process", {}), ("container", {}), ("process", {"preload": ["socket"]})]
)
def test_an_isolated_backend_reaches_only_the_fake(tmp_path, port, runtime, keys):
    backend = caller(tmp_path, port, isolate=True, **keys)
    run = certify(tmp_path, backend, "--runtime", runtime, *ONE_SCENARIO)
    assert "reached [fake 401]" in run.output
    assert "not isolated" not in run.output
    assert run.certificate()["isolated"]


def test_a_backend_that_does_not_ask_keeps_its_network_and_is_told(tmp_path, port):
    run = certify(tmp_path, caller(tmp_path, port), *LOCALLY, *ONE_SCENARIO)
    assert "reached [fake 401, other]" in run.output
    assert "caller is not isolated" in run.output
    assert not run.certificate()["isolated"]
    for report in ("summary.md", "report.html"):
        assert "not isolated" in (run.reports / "caller" / report).read_text()


@pytest.mark.parametrize(("flags", "reached"), [(["--isolate"], ""), ([], ", other")])
def test_a_command_is_isolated_or_told_that_it_is_not(port, flags, reached):
    done = mountproof("fake", "batch", *LOCALLY, *flags, "--", sys.executable, CALLER, port)
    assert done.stdout == f"reached [fake 401{reached}]\n"
    assert ("not isolated" in done.stderr) == (not flags)


def test_a_machine_that_cannot_isolate_runs_no_client(tmp_path, port, no_nsenter):
    backend = caller(tmp_path, port, isolate=True)
    run = certify(tmp_path, backend, *LOCALLY, *ONE_SCENARIO, env=no_nsenter)
    command = (sys.executable, CALLER, port)
    done = mountproof("fake", "batch", *LOCALLY, "--isolate", "--", *command, env=no_nsenter)
    for status, output in ((run.status, run.output), (done.returncode, done.stdout + done.stderr)):
        assert status == 3
        assert "cannot isolate" in output
        assert "Install util-linux" in output
        assert "reached" not in output


def test_our_own_reference_goes_on_there_with_a_warning(tmp_path, no_nsenter):
    run = certify(tmp_path, "--backend=reference-batch", *LOCALLY, *ONE_SCENARIO, env=no_nsenter)
    assert run.status == 0
    assert "reference-batch is not isolated" in run.output


@pytest.mark.parametrize("command", [[], ["--", "no-such-program"]])
def test_isolation_needs_a_command(command):
    assert mountproof("fake", "batch", *LOCALLY, "--isolate", *command).returncode == 2


def test_a_service_that_the_steps_call_cannot_be_isolated(tmp_path):
    backend = write_backend(tmp_path, "x", suite="batch-service", driver=["true"], isolate=True)
    run = certify(tmp_path, backend)
    assert (run.status, "key `isolate`" in run.output) == (2, True)


def test_shipped_and_new_batch_clients_ask_for_it(tmp_path):
    assert {it.file.isolate for it in all_shipped() if it.suite.name == "batch"} == {True}
    mountproof("init", "batch", tmp_path)
    assert tomllib.loads((tmp_path / "backend.toml").read_text())["isolate"]
