"""The real executables, through the fixture that vendors use."""

import asyncio
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from freezegun import freeze_time

from mountproof.fakes.datawarp import commands
from mountproof.fakes.datawarp.fixture import running_datawarp


@pytest.fixture(autouse=True, params=["perl", "python"])
def interpreter(request, monkeypatch):
    assert os.access(commands.PERL, os.X_OK)
    if request.param == "python":
        monkeypatch.setattr(commands, "PERL", "/no/perl")


def create(name, size="1GiB"):
    flags = f"-f create_persistent -c CLI -t {name} -u 1001 -C wlm_pool:{size}"
    return ["dw_wlm_cli", *flags.split()]


def start(command):
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_works_with_no_environment_in_a_long_awkward_path(tmp_path):
    workspace = tmp_path / ("l'été $HOME " * 12)
    workspace.mkdir()
    (tmp_path / "job").write_text("#DW jobdw capacity=1G\n")
    with running_datawarp(workspace) as fake:
        flags = ["--function", "paths", "--token", "7", "--job=job", "--pathfile", "out"]
        subprocess.run([fake.environment["DW_WLM_CLI"], *flags], env={}, cwd=tmp_path, check=True)
    assert (tmp_path / "out").read_text().startswith(f"DW_JOB_STRIPED={workspace}/")
    assert not list(workspace.iterdir())


@pytest.mark.parametrize("flag", [["-j", "é j"], ["-jé j"], ["--job", "é j"], ["--job=é j"]])
def test_the_callers_settings_and_spelling_change_nothing(datawarp, tmp_path, flag):
    (tmp_path / "é j").write_text("#DW défaut\n")
    settings = {"LC_ALL": "xx_XX", "PERL5OPT": "-Mnone", "PERL_UNICODE": "SDA", "PYTHONHOME": "/no"}
    command = [datawarp.environment["DW_WLM_CLI"], "-f", "job_process", *flag]
    done = subprocess.run(command, env=settings, cwd=tmp_path, capture_output=True, text=True)
    (complaint,) = (done.stdout + done.stderr).splitlines()
    assert "unknown directive" in complaint
    assert "défaut" in complaint


def test_a_path_file_that_cannot_be_written_fails_the_call(datawarp, tmp_path):
    (tmp_path / "job").write_text("#DW jobdw capacity=1G\n")
    flags = ["-f", "paths", "-t", "7", "-j", tmp_path / "job", "--pathfile", tmp_path / "no/out"]
    done = datawarp.run("dw_wlm_cli", *flags)
    assert done.returncode == 1
    assert "No such file or directory" in done.stderr


def test_pre_run_names_the_nodes(datawarp, tmp_path):
    (tmp_path / "job").write_text("#!/bin/sh\n")
    (tmp_path / "nodes").write_text("nid00051\n")
    job = ["--token", "7", "--job", tmp_path / "job"]
    datawarp.run("dw_wlm_cli", "-f", "setup", *job, "-c", "SLURM", "-u", "1", "-C", "wlm_pool:0")
    done = datawarp.run("dw_wlm_cli", "-f", "pre_run", *job, "--nidlistfile", tmp_path / "nodes")
    assert done.stdout == "dwwlm_pre_run nidlist ['nid00051']\n"


def test_the_clock_follows_freezegun(datawarp):
    with freeze_time("2016-04-11 11:42:33"):
        datawarp.run(*create("alpha"))
    assert "2016-04-11T11:42:33" in datawarp.run("dwstat", "sessions").stdout


def test_concurrent_calls_never_overfill_a_pool(datawarp):
    with ThreadPoolExecutor(16) as threads:
        runs = threads.map(lambda n: datawarp.run(*create(f"b{n}", "100GiB")), range(16))
    assert sorted(run.returncode for run in runs) == [0] * 10 + [1] * 6
    assert len({session["id"] for session in datawarp.sessions()}) == 10


@pytest.mark.parametrize(
    "datawarp_world",
    [{"faults": [{"call": "pools", "skip": 1, "times": 2, "message": "down", "code": 3}]}],
)
def test_a_fault_strikes_as_often_as_the_world_says(datawarp):
    runs = [datawarp.run("dw_wlm_cli", "-f", "pools") for _ in range(4)]
    assert [run.returncode for run in runs] == [0, 3, 3, 0]
    assert runs[1].stderr == "down\n"


def test_malformed_output_exits_zero_and_does_nothing(datawarp):
    datawarp.inject("create_persistent", "malformed", when={"token": "alpha"})
    done = datawarp.run(*create("alpha"))
    assert (done.returncode, json.loads(done.stdout)) == (0, {"error": "down"})
    datawarp.run(*create("beta"))
    assert [session["token"] for session in datawarp.sessions()] == ["beta"]


def test_a_held_call_takes_effect_when_let_go(datawarp):
    datawarp.inject("create_persistent", "hold")
    with start(create("alpha")) as held:
        datawarp.wait_for("create_persistent", "blocked")
        assert datawarp.run("dwstat", "sessions").stdout == "did not find any sessions\n"
        datawarp.lift("create_persistent")
        assert "session 1 created" in held.communicate(timeout=30)[0]


def test_a_hung_call_ends_only_with_its_caller(datawarp):
    datawarp.inject("create_persistent", "hang")
    with start(create("alpha")) as hung:
        datawarp.wait_for("create_persistent", "blocked")
        datawarp.lift("create_persistent")
        datawarp.run("dwstat")
        hung.kill()
    datawarp.wait_for("create_persistent", "abandoned")
    assert datawarp.sessions() == []


def test_closing_a_world_ends_its_hung_calls(tmp_path):
    with running_datawarp(tmp_path, faults=[{"call": "dwstat", "kind": "hang"}]) as fake:
        hung = subprocess.Popen([fake.environment["DWSTAT"]], stderr=subprocess.PIPE, text=True)
        fake.wait_for("dwstat", "blocked")
    assert "closed the connection" in hung.communicate(timeout=30)[1]
    assert hung.returncode == 1


def test_a_world_demands_its_secret(datawarp):
    (datawarp.workspace / "datawarp/secret").write_text("0" * 32)
    assert "another world" in datawarp.run(*create("alpha")).stderr
    assert datawarp.sessions() == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"#" * (4 * 2**20 + 1), "larger than 4 MiB"), (b"#DW \xff\0", "unknown directive")],
    ids=["huge", "binary"],
)
def test_a_bad_script_gets_a_message(datawarp, tmp_path, content, cause):
    (tmp_path / "job").write_bytes(content)
    done = datawarp.run("dw_wlm_cli", "-f", "job_process", "-j", tmp_path / "job")
    assert done.returncode == 1
    assert cause in done.stderr
    assert not datawarp.journal.gaps


def test_a_wait_that_times_out_stops_listening_even_in_frozen_time(tmp_path):
    with running_datawarp(tmp_path) as fake:
        with freeze_time("2016-04-11"), pytest.raises(TimeoutError):
            fake.wait_for("setup", timeout=0.01)
        fake.run("dwstat")
        assert fake.journal.listeners == set()


def test_an_asynchronous_test_can_serve_a_world(tmp_path):
    async def ask():
        with running_datawarp(tmp_path) as fake:
            return fake.free_bytes()

    assert asyncio.run(ask()) == {"wlm_pool": 2**40}


def test_both_names_of_the_fixture_give_the_world_on_the_path(fake_datawarp, datawarp):
    subprocess.run(create("alpha"), check=True, capture_output=True)
    assert fake_datawarp is datawarp
    assert [session["token"] for session in fake_datawarp.sessions()] == ["alpha"]


def test_a_crash_kills_the_command_and_does_nothing(datawarp):
    datawarp.inject("create_persistent", "crash")
    assert datawarp.run(*create("alpha")).returncode == -9
    assert datawarp.sessions() == []


def test_a_late_call_takes_effect_before_it_answers(datawarp):
    datawarp.inject("create_persistent", "late")
    with start(create("alpha")) as late:
        datawarp.wait_for("create_persistent", "blocked")
        assert (late.poll(), len(datawarp.sessions())) == (None, 1)
        datawarp.lift("create_persistent")
        assert "session 1 created" in late.communicate(timeout=30)[0]
