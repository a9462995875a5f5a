"""What is particular to this suite. The generic tests run the reference and every mutant."""

from tests.support import certify, mountproof


def test_the_tickets_defect_shows_in_the_silent_dialect_only(tmp_path):
    backend = "reference-datawarp+paths-always"
    run = certify(tmp_path, "--backend", backend, "--runtime", "process", "-m", "DW-001")
    assert run.status == 1
    assert "JobHeldAdmin" in run.output
    assert ["silently" in each["name"] for each in run.scenarios("failed")] == [True, True]
    assert len(run.scenarios("passed")) == 4


def test_a_world_file_serves_a_command(tmp_path):
    (tmp_path / "world.toml").write_text(
        'paths_dialect = "silent"\n'
        'pools.wlm_pool = { size = "1TiB", granularity = "1GiB" }\n'
        'buffers.alpha = { capacity = "24GiB", owner = 1001 }\n'
    )
    options = ("--runtime", "process", "--world", tmp_path / "world.toml")
    done = mountproof("fake", "datawarp", *options, "--", "dwstat", "pools")
    assert done.stdout.split()[-5:] == ["wlm_pool", "bytes", "1TiB", "1000GiB", "1GiB"]


def test_a_slow_cycle_hides_no_defect_from_any_scenario(tmp_path):
    backend = "--backend=reference-datawarp+slow-and-no-wait-for-space"
    run = certify(tmp_path, backend, "--runtime=process", "-m", "DW-029 or DW-030", "-n4")
    assert (len(run.scenarios("failed")), run.scenarios("passed")) == (4, []), run.output
