"""What the Slurm driver decides before it starts a daemon. None of this needs Slurm."""

import os
import socket
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from mountproof.backends.slurm import cluster, configuration, network
from mountproof.backends.slurm.accounts import STOCK_ACCOUNTS, assign_accounts
from mountproof.backends.slurm.installation import PROGRAMS, Installation
from mountproof.backends.slurm.options import read_options
from mountproof.driver import DriverError


def lay_out(prefix, version="24.11.5", plugin="lib/slurm/burst_buffer_datawarp.so"):
    """The files of an installation, whose programs only know their version."""
    (prefix / "bin").mkdir()
    for name in (*PROGRAMS, "munged"):
        (prefix / "bin" / name).write_text(f"#!/bin/sh\necho slurm {version}\n")
        (prefix / "bin" / name).chmod(0o755)
    (prefix / plugin).parent.mkdir(parents=True)
    (prefix / plugin).touch()
    return str(prefix)


@pytest.fixture
def shared_network(monkeypatch):
    """A host with other interfaces, whose name resolves to loopback."""
    monkeypatch.setattr(network, "_only_loopback_is_up", lambda: False)
    monkeypatch.setattr(socket, "gethostbyname", lambda name: "127.0.0.1")
    with closing(network.Network(namespace=False, listen_on_host=False)) as shared:
        yield shared


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"prefx": "/opt/slurm"}, "options.prefx is unknown"),
        ({"prefix": ""}, "options.prefix must be a path"),
        ({"namespace": "false"}, "options.namespace must be true or false"),
    ],
)
def test_bad_options_are_named(table, message):
    with pytest.raises(DriverError, match=message):
        read_options(table)


def test_a_prefix_never_borrows_another_slurms_programs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{lay_out(tmp_path)}/bin")
    with pytest.raises(DriverError, match="elsewhere has no slurmctld"):
        Installation(str(tmp_path / "elsewhere"))


def test_a_build_without_the_plugin_gets_the_remedy(tmp_path):
    with pytest.raises(DriverError, match="json-c"):
        Installation(lay_out(tmp_path, plugin="lib/slurm/auth_munge.so"))


def test_a_release_before_burst_buffers_is_refused(tmp_path):
    with pytest.raises(DriverError, match=r"14\.11\.9 is too old"):
        Installation(lay_out(tmp_path, version="14.11.9"))


def test_the_callers_slurm_variables_reach_no_program(tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "production.conf"))
    monkeypatch.setenv("SBATCH_CLUSTERS", "production")
    assert {"SLURM_CONF", "SBATCH_CLUSTERS"}.isdisjoint(
        Installation(lay_out(tmp_path)).environment()
    )


@pytest.mark.parametrize(
    ("version", "plugin", "key"),
    [
        ("15.08.9", "lib/slurm/burst_buffer_cray.so", "TopologyParam"),
        ("18.08.9", "lib64/slurm/burst_buffer_cray.so", "CommunicationParameters"),
        (
            "24.11.5",
            "lib/x86_64-linux-gnu/slurm-wlm/burst_buffer_datawarp.so",
            "CommunicationParameters",
        ),
    ],
)
def test_on_a_shared_network_each_release_is_bound_to_one_address(
    tmp_path, shared_network, version, plugin, key
):
    slurm = Installation(lay_out(tmp_path, version, plugin))
    conf = configuration.slurm_conf(slurm, "private", Path("/home"), shared_network)
    assert f'{key}="NoCtldInAddrAny,NoInAddrAny' in conf
    assert 'AuthType="auth/munge"\nAuthInfo="socket=/home/munge.socket,' in conf


def test_a_cluster_gets_a_network_with_nothing_but_loopback():
    program = (
        "import os; from mountproof.backends.slurm import network;"
        "before = os.readlink('/proc/self/ns/net');"
        "assert network._enter_private_network() and network._only_loopback_is_up();"
        "assert os.readlink('/proc/self/ns/net') != before"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_reserved_port_is_given_to_nobody_else(shared_network):
    with socket.socket() as other, pytest.raises(OSError, match="in use"):
        other.bind(("127.0.0.1", shared_network.controller_port))


def test_an_address_beyond_loopback_needs_consent(monkeypatch):
    monkeypatch.setattr(socket, "gethostbyname", lambda name: "192.0.2.7")
    with pytest.raises(DriverError, match=r"192\.0\.2\.7, not on loopback"):
        network.host_address(listen_on_host=False)
    assert network.host_address(listen_on_host=True) == "192.0.2.7"


@pytest.mark.parametrize(("roles", "ordinary"), [(["alice", "bob"], False), (["alice"], True)])
def test_one_account_cannot_play_an_ordinary_user(monkeypatch, roles, ordinary):
    monkeypatch.setattr(os, "geteuid", lambda: 1)
    with pytest.raises(DriverError, match='leave "access" out of profiles'):
        assign_accounts(roles, STOCK_ACCOUNTS, must_be_ordinary=ordinary)


@pytest.mark.parametrize("names", [["daemon", "daemon"], ["root", "daemon"], ["daemon"]])
def test_two_users_are_two_accounts_and_neither_is_root(monkeypatch, names):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    with pytest.raises(DriverError, match="two different accounts"):
        assign_accounts(["alice", "bob"], names, must_be_ordinary=False)


@pytest.mark.parametrize(("scale", "factor"), [("0.25", 1), ("1", 1), ("2.5", 2.5)])
def test_timeout_scale_stretches_slurms_own_deadlines(
    tmp_path, shared_network, monkeypatch, scale, factor
):
    monkeypatch.setenv("MOUNTPROOF_TIMEOUT_SCALE", scale)
    slurm = Installation(lay_out(tmp_path))
    conf = configuration.slurm_conf(slurm, "name", tmp_path, shared_network)
    assert f'MessageTimeout="{60 * factor:g}"' in conf
    assert f'cred_expire={10 * factor:g}"' in conf


@pytest.mark.parametrize(("scale", "is_up"), [("1", False), ("2", True)])
def test_timeout_scale_gives_a_slow_cluster_time_to_start(
    tmp_path, shared_network, monkeypatch, scale, is_up
):
    now = [0]
    clock = SimpleNamespace(monotonic=lambda: now[0], sleep=lambda _: now.insert(0, now[0] + 1))
    monkeypatch.setattr(cluster, "time", clock)
    monkeypatch.setenv("MOUNTPROOF_TIMEOUT_SCALE", scale)
    slow = cluster.Cluster(Installation(lay_out(tmp_path)), tmp_path, shared_network)
    with nullcontext() if is_up else pytest.raises(cluster.ClusterDown, match="timeout_scale"):
        slow._wait_until(lambda: now[0] >= 150, "the node did not register")
    assert (now[0] >= 150) == is_up
