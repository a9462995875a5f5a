"""A container is judged by what its script finds, or if it cannot run, by what it binds."""

import json
import sys
from pathlib import Path

import pytest

from tests.batch_clients.evidence import results_of
from tests.support import certify

DRIVER = [sys.executable, str(Path(__file__).with_name("container_driver.py"))]

# Each mutant that only a running container gives away, and the words that show it.
SHOWN_BY = {
    "container-without-script": ("GB-003", "it did 0 time(s)"),
    "bind-at-another-path": ("GB-020", "in its container, which is not bound on the VM"),
    "bind-of-another-folder": ("GB-020", "which is '/var/storage_scratch' on the VM"),
    "bind-ends-in-colon": ("GB-020", "empty section between colons"),
    "bucket-for-root": ("GB-034", "to write to"),
}


def test_a_defective_container_fails_in_the_container_runtime_too(tmp_path):
    """The test of all mutants uses the process runtime."""
    backends = [f"--backend=reference-batch+{mutant}" for mutant in SHOWN_BY]
    selection = "GB-003 or GB-020 or GB-034"
    run = certify(tmp_path, *backends, "--runtime", "container", "-m", selection)
    for mutant, (requirement, words) in SHOWN_BY.items():
        name = f"reference-batch+{mutant}"
        assert requirement in run.requirements("failed", name), run.output
        assert not any(each["scripted"] for each in run.certificate(name)["scenarios"])
        assert words in results_of(run, requirement, name)


def certify_containers(directory, bind, selection):
    backend = directory / "backend.toml"
    backend.write_text(
        f'name = "containers"\nsuite = "batch"\ndriver = {json.dumps(DRIVER)}\n'
        f"isolate = true\noptions.bind = {json.dumps(bind)}\ncapabilities.files = true\n"
    )
    return certify(directory, "--backend", backend, "--runtime", "process", "-m", selection)


def test_a_correct_client_that_cannot_run_passes_and_is_marked_scripted(tmp_path):
    run = certify_containers(tmp_path, "", "GB-001 or GB-006 or GB-020")
    assert run.requirements("passed") == {"GB-001", "GB-006", "GB-020"}, run.output
    assert all(each["scripted"] for each in run.scenarios("passed"))


def test_a_disk_below_a_bound_directory_is_seen(tmp_path):
    run = certify_containers(tmp_path, "/mnt/disks:/mnt/disks", "GB-020")
    assert run.requirements("passed") == {"GB-020"}, run.output


@pytest.mark.parametrize(
    ("bind", "observed"),
    [
        ("/tmp:/tmp", "no container is given the VM's blank"),
        ("{path}-other:{path}", "no container is given the VM's blank"),
        ("{path}:{path}:ro", "read-only) at /mnt/disks/"),
    ],
)
def test_a_disk_that_the_container_cannot_write_fails(tmp_path, bind, observed):
    run = certify_containers(tmp_path, bind, "GB-020")
    assert run.requirements("failed") == {"GB-020"}, run.output
    assert observed in results_of(run, "GB-020")


def test_files_are_not_judged_in_a_container_that_cannot_run(tmp_path):
    run = certify_containers(tmp_path, "", "GB-071 or GB-074")
    assert (run.status, run.scenarios("passed")) == (0, []), run.output
    assert "the stand-in lacks acme-run" in results_of(run, "GB-074")
