"""Verdicts that must not depend on a client's output, or pass for what it refused."""

from tests.support import ROOT, certify

DISKLESS = ROOT / "tests/correct_backends/batch/diskless.toml"


def test_a_client_without_storage_or_output_passes_only_what_it_did(tmp_path):
    selection = "GB-002 or GB-003 or GB-016 or GB-061"
    run = certify(tmp_path, "--backend", DISKLESS, "--runtime", "process", "-m", selection)
    assert run.status == 0, run.output
    assert run.requirements("passed") == {"GB-003"}
    assert run.requirements("not-applicable") == {"GB-002", "GB-016", "GB-061"}
