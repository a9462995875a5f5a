"""Whom and where a call names, and the variables of each kind of buffer."""

import pytest

SETUP = "-f setup -t 7 -c TEST -u 1001 -C wlm_pool:1GiB -j S"
NODE_FLAGS = (
    *("--nidlistfile", "--nodehostnamefile"),
    *("--jobexecutionnodefile", "--jobexecutionnodefilenids"),
)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("type=cache access_mode=striped", ["DW_JOB_STRIPED_CACHE"]),
        ("type=cache access_mode=ldbalance", ["DW_JOB_LDBAL_CACHE"]),
        ("type=scratch access_mode=striped,private", ["DW_JOB_STRIPED", "DW_JOB_PRIVATE"]),
    ],
)
def test_a_buffers_variables_follow_its_type(model, options, names):
    model.set_up(f"#DW jobdw capacity=1GiB {options}")
    assert list(model.variables()) == names


def test_a_session_keeps_who_asked_for_it(model):
    model.ok(f"{SETUP} --groupid 5")
    (session,) = model.world.sessions()
    assert (session["creator"], session["owner"], session["group"]) == ("TEST", 1001, 5)


@pytest.mark.parametrize("other", ["-c OTHER", "-u 1002", "-g 6"])
def test_only_the_same_identity_may_repeat_a_setup(model, other):
    model.ok(f"{SETUP} -g 5")
    model.ok(f"{SETUP} -g 5")
    assert "already exists" in model.run(f"{SETUP} -g 5 {other}").stderr


@pytest.mark.parametrize("wrong", ["-c ' '", "-c 'a\nb'", "-g users", "-g 4294967296", "-u -1"])
def test_a_malformed_identity_is_a_usage_error(model, wrong):
    assert model.run(f"{SETUP} {wrong}").status == 2


@pytest.mark.parametrize("flag", NODE_FLAGS)
@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "cannot read"),
        ("\n", "names no node"),
        ("nid[1-2]", "of one node"),
        ("n1\r\n2\n", ""),
    ],
)
def test_every_node_file_is_read(fake_datawarp, tmp_path, flag, content, complaint):
    (script := tmp_path / "job").touch()
    if content is not None:
        (tmp_path / "nodes").write_text(content)
    done = fake_datawarp.run("dw_wlm_cli", *SETUP.split()[:-1], script, flag, tmp_path / "nodes")
    assert (done.returncode, complaint in done.stderr) == (bool(complaint), True)
    assert len(fake_datawarp.sessions()) == (not complaint)
