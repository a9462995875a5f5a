"""Real clients get a verdict on every scenario, and fail those of their true defects."""

import pytest

from tests.batch_clients.evidence import results_of
from tests.batch_clients.verdicts import certify_client
from tests.support import certify_whole

# Each requirement that a client fails, and what shows that it fails for the known reason.
DEFECTS = {
    "dsub": {
        "GB-016": "the job succeeded without it",
        "GB-023": "[pd-standard, c3-standard-8] features are not compatible",
        "GB-025": "the job succeeded without it",
        "GB-026": "the job succeeded without it",
        "GB-029": "no user project provided",
        "GB-041": "DeadlineExceeded",
        "GB-060": "without it, with blank",
    },
    "snakemake": {
        "GB-002": "a reason that contains",
        "GB-007": "a reason that contains",
        "GB-014": "CANCELLED",
        "GB-016": "not bound on the VM",
        "GB-018": "Bad substitution",
        "GB-041": "exceeded deadline",
        "GB-047": "a reason that names preemption",
        "GB-050": "a reason that names the cause",
        "GB-060": "not bound on the VM",
        "GB-063": "it was tried 1 time(s)",
    },
    "gcloud": {"GB-045": "ALREADY_EXISTS"},
}


def test_dsubs_containers_move_files_and_logs_and_lack_the_image(tmp_path):
    selection = "GB-003 or GB-025 or GB-071 or GB-080"
    run = certify_whole(tmp_path, "--backend=dsub", "--runtime=container", "-m", selection)
    assert run.requirements("passed") == {"GB-003", "GB-071", "GB-080"}, run.output
    assert DEFECTS["dsub"]["GB-025"] in results_of(run, "GB-025")
    assert not any(each["scripted"] for each in run.certificate()["scenarios"])


@pytest.mark.matrix
def test_dsub_drops_disks_and_is_not_certified(tmp_path):
    certificate = certify_client(tmp_path, "dsub", DEFECTS["dsub"]).certificate()
    assert certificate["backend"]["version"] == "0.5.6"
    assert certificate["profiles"]["core"] == "failed"


@pytest.mark.matrix
def test_snakemake_polls_a_cancelled_job_and_is_not_certified(tmp_path):
    run = certify_client(tmp_path, "snakemake", DEFECTS["snakemake"], races={"GB-009"})
    certificate = run.certificate()
    assert certificate["backend"]["version"] == "9.27.2, plugin 0.5.1"
    assert certificate["profiles"]["core"] == "failed"


@pytest.mark.matrix
def test_gcloud_runs_the_tickets_job_on_its_snapshot(tmp_path):
    run = certify_client(tmp_path, "gcloud", DEFECTS["gcloud"])
    assert run.certificate()["profiles"]["snapshots"] == "certified"
    (ticket,) = (each for each in run.scenarios("passed") if each["requirement"] == "GB-001")
    assert not ticket["scripted"]
