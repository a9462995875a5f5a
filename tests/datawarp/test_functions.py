"""The fake's answers, against the ticket and against what Slurm reads."""

import ast
import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from mountproof.fakes.datawarp.config import FUNCTIONS, DataWarpConfig

GIB = 2**30
GRANULE = 228_606_345_216
JOBDW = "#DW jobdw capacity=1GiB access_mode=striped type=scratch"
CREATE = "-f create_persistent -c CLI -t alpha -u 1001 -C wlm_pool:"
TICKET_WORLD = {
    "frozen_at": "2016-04-11T11:42:33",
    "first_ids": {"session": 5456, "instance": 4905, "configuration": 5182},
    "pools": {
        "test_pool": {"size": "5.82TiB", "granularity": "16MiB"},
        "wlm_pool": {"size": 4004 * GRANULE, "granularity": GRANULE, "used": 610 * GRANULE},
    },
}
TICKET_TABLES = """\
     pool units quantity      free      gran
test_pool bytes  5.82TiB   5.82TiB     16MiB
 wlm_pool bytes 832.5TiB 705.46TiB 212.91GiB

sess state token creator owner             created expiration nodes
5456 CA--- alpha     CLI  1001 2016-04-11T11:42:33      never     0
inst state sess     bytes nodes             created expiration intact label public confs
4905 CA--- 5456 212.91GiB     1 2016-04-11T11:42:33      never   true alpha   true     1
conf state inst    type access_type activs
5182 CA--- 4905 scratch      stripe      0"""


def test_prints_what_the_ticket_shows(make_model):
    model = make_model(**TICKET_WORLD)
    created = model.ok(f"{CREATE}{GRANULE} -a striped -T scratch").stdout
    assert created == "session 5456 created\ninstance 4905 created\nconfiguration 5182 created"
    assert model.ok("most", "dwstat").stdout == TICKET_TABLES
    lines = TICKET_TABLES.splitlines()
    tables = {"": lines[:3], "sessions": lines[4:6], "instances": lines[6:8]}
    for subject, table in {**tables, "configurations": lines[8:]}.items():
        assert model.ok(subject, "dwstat").stdout.splitlines() == table


def test_long_and_short_flags_mean_the_same(model):
    model.ok(f"{CREATE}3GiB -a private -T cache")
    model.ok(
        "--function create_persistent --caller CLI --token=beta --user 1001 --groupid 5 "
        "--capacity wlm_pool:3GiB --access private --type cache"
    )
    keys = ("owner", "size", "access", "type")
    found = [[session[key] for key in keys] for session in model.world.sessions()]
    assert found == [[1001, 3 * GIB, ["private"], "cache"]] * 2


@pytest.mark.parametrize(("dialect", "read"), [("json", json.loads), ("python2", ast.literal_eval)])
def test_listings_link_a_reservation_together(make_model, dialect, read):
    model = make_model(listing_dialect=dialect, first_ids={"session": 10, "instance": 20})
    model.ok(f"{CREATE}1500MiB")
    texts = [model.ok(f"-f {function}").stdout for function in FUNCTIONS[:4]]
    pool, instance, session, configuration = (next(iter(read(text).values()))[0] for text in texts)
    assert (pool["quantity"], pool["free"], pool["granularity"]) == (1024, 1022, GIB)
    assert (session["id"], session["token"], session["owner"]) == (10, "alpha", 1001)
    assert (instance["links"]["session"], instance["capacity"]["bytes"]) == (10, 2 * GIB)
    assert configuration["links"]["instance"] == instance["id"] == 20
    assert all(text.startswith("{u'") == (dialect == "python2") for text in texts)
    assert not any("None" in text for text in texts), "Slurm cannot read None"


@pytest.mark.parametrize(
    ("dialect", "answer"),
    [("ok", (0, "")), ("job-file-valid", (1, "job_file_valid True")), ("silent", (1, ""))],
)
def test_paths_dialects_concern_only_scripts_without_dw_lines(make_model, dialect, answer):
    model = make_model(paths_dialect=dialect)
    model.script = "#!/bin/sh\n#BB destroy_persistent name=alpha\n"
    reply = model.run("-f paths -t 7 -j S --pathfile P")
    assert (reply.status, reply.stdout + reply.stderr) == answer
    model.script = JOBDW
    assert list(model.variables()) == ["DW_JOB_STRIPED"]


@pytest.mark.parametrize(("gb", "size"), [("decimal", 47 * GIB), ("binary", 50 * GIB)])
def test_gb_has_two_meanings(make_model, gb, size):
    model = make_model(gb=gb)
    model.set_up(JOBDW, size="50GB")
    assert json.loads(model.ok("-f real_size -t 7").stdout)["capacity"] == size


def test_a_pool_takes_only_capacities_in_its_own_units(make_model):
    nodes = {"units": "nodes", "size": 4, "granularity": 1}
    model = make_model(pools={"wlm_pool": nodes, "plain": {}})
    model.set_up("#DW jobdw capacity=3N", size="3N")
    assert json.loads(model.ok("-f real_size -t 7").stdout)["units"] == "nodes"
    assert model.world.free_bytes()["wlm_pool"] == 1
    for capacity, cause in [("wlm_pool:1", "counts nodes"), ("plain:1N", "counts bytes")]:
        assert cause in model.run(f"-f setup -t 8 -c T -u 1 -C {capacity} -j S").stderr


def test_an_old_release_has_no_real_size(make_model):
    reply = make_model(real_size=False).run("-f real_size -t 7")
    assert reply.status
    assert reply.stderr.startswith("invalid function")


def test_a_buffer_is_reachable_only_while_mounted(model):
    model.set_up(JOBDW)
    mount = Path(model.variables()["DW_JOB_STRIPED"])
    directory = Path(model.world.sessions()[0]["directory"])
    assert not mount.exists()
    model.ok("-f pre_run -t 7 -j S")
    (mount / "x").write_text("kept")
    assert model.ok("configurations", "dwstat").stdout.endswith(" 1")
    model.ok("-f post_run -t 7 -j S")
    assert not mount.exists()
    assert (directory / "x").read_text() == "kept"
    model.ok("-f teardown -t 7 -j S --hurry")
    assert not directory.exists()


def test_an_absent_reservation_has_no_path_and_cannot_be_mounted(model):
    model.set_up("#DW persistentdw name=alpha", size=0)
    assert model.variables() == {}
    assert "alpha does not exist" in model.run("-f pre_run -t 7 -j S").stderr
    model.ok(f"{CREATE}1G")
    assert list(model.variables()) == ["DW_PERSISTENT_STRIPED_alpha"]


def test_setup_obeys_datawarps_own_reservation_directives(model):
    model.world.plant("old")
    model.set_up("#DW create_persistent name=new capacity=2G", "#DW destroy_persistent name=old")
    assert [session["token"] for session in model.world.sessions()] == ["7", "new"]


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("-f format", 2, "invalid function 'format'"),
        ("-f pools --force", 2, "unrecognized arguments: --force"),
        ("--func pools", 2, "required: -f/--function"),
        ("-f setup -t 7", 2, "needs --caller, --user, --capacity, --job"),
        ("-f teardown -t 7 -u -1", 2, "invalid uid"),
        ("-f teardown -t 7", 1, "token not found"),
        ("-f data_in -t 7 -j S", 1, "No matching session"),
        ("-f job_process -j absent", 1, "cannot read absent"),
        (f"{CREATE}2TiB", 1, "insufficient capacity"),
        (f"{CREATE}0", 1, "above zero"),
        (f"{CREATE}10XB", 1, "invalid size"),
        (f"{CREATE}1G -a shared", 1, "invalid access mode"),
        (f"{CREATE}1G -t ../up", 1, "invalid name"),
        (f"{CREATE}1G -t taken", 1, "already exists"),
        pytest.param(f"{CREATE}1G -t {chr(0x1D400) * 70}", 1, "invalid name", id="280 bytes"),
        (f"{CREATE}1G -C other:1G", 1, "pool 'other' not found"),
        (f"{CREATE}1G -C 1G", 1, "POOL:SIZE"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(make_model, line, status, cause):
    model = make_model(buffers={"taken": {}})
    before = model.world.sessions(), model.world.free_bytes()
    reply = model.run(line)
    assert reply.status == status
    assert cause in reply.stderr
    assert (model.world.sessions(), model.world.free_bytes()) == before
    assert not model.world.journal.gaps


def test_a_table_that_we_lack_is_our_gap_and_a_typo_is_not(model):
    assert model.run("sesions", "dwstat").status == 2
    assert not model.world.journal.gaps
    assert model.run("fragments", "dwstat").status == 1
    assert model.world.journal.gaps


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"paths_dialect": "quiet"}, "paths_dialect"),
        ({"pools": {}}, "at least 1"),
        ({"pools": {"p": {"size": "lots"}}}, "invalid size"),
        ({"pools": {"p": {"size": True}}}, "valid integer"),
        ({"pools": {"p": {"granularity": 0}}}, "granularity"),
        ({"pools": {"p": {"used": "2TiB"}}}, "used"),
        ({"buffers": {"a": {"pool": "p"}}}, "no pool 'p'"),
        ({"buffers": {"a": {"capacity": "2TiB"}}}, "fit its pool"),
        ({"buffers": {"a": {"files": {"../x": ""}}}}, "inside the buffer"),
        ({"buffers": {"a": {"files": {"x": "", "x/y": ""}}}}, "a file and a folder"),
        ({"faults": [{"call": "datain"}]}, "no call is named"),
        ({"faults": [{"call": "setup", "kind": "slow"}]}, "has no 'slow' fault"),
        ({"faults": [{"call": "setup", "when": {"token": 7}}]}, "in quotes"),
        ({"faults": [{"call": "setup", "code": 256}]}, "exit status"),
    ],
)
def test_a_bad_world_file_names_its_cause(config, cause):
    with pytest.raises(ValidationError, match=cause):
        DataWarpConfig(**config)


def test_a_fault_strikes_one_job_in_one_phase(model):
    model.world.inject("post_run", when={"job": 1, "phase": "mounted"})
    for token, mark in ((7, "first-mark"), (8, "second-mark")):
        model.world.announce_job(mark)
        model.set_up("#DW jobdw capacity=1GiB", f"echo {mark}", token=token)
        model.ok(f"-f post_run -t {token}")
        model.ok(f"-f pre_run -t {token} -j S")
    assert [model.run(f"-f post_run -t {token}").status for token in (8, 7)] == [0, 1]
    assert [entry.data["job"] for entry in model.world.journal.entries[-2:]] == [2, 1]
