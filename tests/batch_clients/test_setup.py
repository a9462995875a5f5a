"""A real client that is missing, or not confined to loopback, is never started or blamed."""

import json
import os

import pytest

from mountproof.backends.client_commands import Installation
from mountproof.backends.dsub.driver import DsubDriver
from mountproof.backends.gcloud.driver import GcloudDriver
from mountproof.backends.google_sandbox import METADATA_SERVERS, PROXIES, require_sandbox
from mountproof.backends.snakemake.driver import SnakemakeDriver
from mountproof.driver import DriverError
from tests.support import certify

CONFINED = {
    **dict.fromkeys(PROXIES, "http://127.0.0.1:1"),
    **dict.fromkeys(METADATA_SERVERS, "127.0.0.1:1"),
    **dict.fromkeys(("no_proxy", "NO_PROXY", "no_grpc_proxy"), "127.0.0.1,localhost"),
}


@pytest.mark.parametrize("name", CONFINED)
@pytest.mark.parametrize("value", ["*", "elsewhere.invalid:80", "http://127.0.0.1.invalid"])
def test_an_address_off_loopback_is_refused(name, value):
    require_sandbox(CONFINED)
    with pytest.raises(DriverError, match=f"^{name} is not set to loopback"):
        require_sandbox({**CONFINED, name: value})


@pytest.mark.parametrize("driver", [DsubDriver, GcloudDriver, SnakemakeDriver])
@pytest.mark.parametrize("name", [*PROXIES, *METADATA_SERVERS])
def test_no_driver_starts_without_an_address(monkeypatch, tmp_path, driver, name):
    for variable, value in CONFINED.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.delenv(name)
    with pytest.raises(DriverError, match=f"^{name} "):
        # The prefix is empty, so there is no client to start even if the guard is gone.
        driver().start(str(tmp_path), {"prefix": str(tmp_path)}, settings={})


def test_a_client_is_taken_from_the_prefix_and_gets_a_home_of_its_own(monkeypatch, tmp_path):
    for variable, value in CONFINED.items():
        monkeypatch.setenv(variable, value)
    program = tmp_path / "my préfixe/bin/client"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\necho "$HOME"\nexit 2\n')
    program.chmod(0o755)
    installation = Installation({"prefix": str(program.parent.parent)}, str(tmp_path))

    command = installation.watch(tmp_path, "client")

    assert command.next_line_with("never printed") is None
    assert (command.last_words(), command.exit_status) == (str(installation.home), 2)
    assert command.last_words() != os.environ.get("HOME")
    with pytest.raises(DriverError, match="does not take this command line"):
        command.refusal()


@pytest.mark.parametrize("client", ["dsub", "gcloud", "snakemake"])
def test_a_missing_client_is_an_error_with_a_remedy(tmp_path, client):
    backend = tmp_path / "backend.toml"
    backend.write_text(
        f'name = "local"\nsuite = "batch"\ndriver = "{client}"\n'
        f"options.prefix = {json.dumps(str(tmp_path))}\n"
    )
    run = certify(tmp_path, "--backend", backend, "--runtime", "process", "-m", "GB-003")
    assert (run.status, run.requirements("failed")) == (3, set()), run.output
    assert f"{client} is not in {tmp_path}/bin" in run.output
