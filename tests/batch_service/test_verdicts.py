"""Whom the suite passes, and whom it blames."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path

from mountproof.catalog.requirements import cases_of
from mountproof.steps.batch_service.suite import SUITE
from tests.harness.backends import write_backend
from tests.support import certify

REFERENCE = "reference-batch-service"
DRIVER = ["{python}", str(Path(__file__).with_name("services.py"))]
MOUNT_ERROR = "mount: /mnt/disks/conda_disk: special device UUID= does not exist."


def certify_other(directory, selection, **options):
    keys = {"suite": "batch-service", "driver": DRIVER, "options": options}
    backend = write_backend(directory, "other", **keys)
    return certify(directory, "--runtime=process", backend, "-m", selection)


def test_the_tickets_service_fails_on_the_tickets_job_and_passes_its_controls(tmp_path):
    backend = f"{REFERENCE}+no-snapshot-access"
    run = certify(tmp_path, "--runtime=process", "--backend", backend, "-m", "GS-001")

    assert run.status == 1
    assert MOUNT_ERROR in " ".join(run.output.split())
    assert [each["name"] for each in run.scenarios("failed")] == [
        "The ticket's job reads its snapshot"
    ]
    assert sorted(each["name"] for each in run.scenarios("passed")) == [
        "The ticket's job reads an image, as a control",
        "The ticket's job runs on a blank disk, as a control",
    ]
    sent = [json.loads(path.read_text()) for path in run.reports.rglob("job-*.json")]
    sent = [each for each in sent if "/snapshots/" in json.dumps(each["request"])]
    assert sorted(each["transport"] for each in sent) == ["REST", "gRPC"]
    for each in sent:
        snapshot = re.search(r"projects/demo/global/snapshots/[\w-]+", json.dumps(each))[0]
        assert each["request"] == tickets_request(snapshot)


def tickets_request(snapshot):
    task = {
        "runnables": [{"script": {"text": "ls /mnt/disks/conda"}}],
        "computeResource": {"cpuMilli": 500, "memoryMib": 16},
        "maxRunDuration": "3600s",
        "volumes": [
            {
                "deviceName": "conda_disk",
                "mountPath": "/mnt/disks/conda",
                "mountOptions": ["ro", "noload"],
            }
        ],
    }
    disk = {"type": "pd-standard", "sizeGb": 100, "snapshot": snapshot}
    disks = [{"deviceName": "conda_disk", "newDisk": disk}]
    policy = {"machineType": "c2-standard-4", "disks": disks}
    job = {
        "taskGroups": [{"taskCount": 4, "taskSpec": task}],
        "allocationPolicy": {"instances": [{"policy": policy}]},
        "labels": {"env": "testing", "type": "script"},
        "logsPolicy": {"destination": "CLOUD_LOGGING"},
    }
    return {"parent": "projects/demo/locations/us-central1", "job": job}


def test_a_service_with_one_answer_fails_the_control_that_opens_every_scenario(tmp_path):
    assert {case.steps[0].name for case in cases_of(SUITE)} == {"a service that runs scripts"}
    for model in ("AlwaysSucceeds", "AlwaysFails"):
        run = certify_other(tmp_path, "GS-016", model=model)

        assert run.requirements("failed") == {"GS-016"}
        assert "Given a service that runs scripts" in run.output


def test_a_service_without_rest_fails(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        run = certify_other(tmp_path, "GS-003", rest=f"http://127.0.0.1:{unused.getsockname()[1]}")

    assert run.status == 1
    assert "CreateJob over REST is answered" in run.output


def test_a_wrong_endpoint_is_the_drivers_error_and_its_token_stays_hidden(tmp_path):
    run = certify_other(tmp_path, "GS-003", rest="{}/v1")

    assert run.status == 3
    assert "rest: Value error, give a scheme, a host and a port" in " ".join(run.output.split())
    texts = [path.read_text() for path in run.reports.rglob("*") if path.is_file()]
    assert any("the token is" in text for text in texts)
    assert not any(re.search(r'(the token is |"token": ")[0-9a-f]{32}', text) for text in texts)


def test_a_files_name_for_a_certificate_is_the_drivers_error(tmp_path):
    run = certify_other(tmp_path, "GS-003", tls=True, ca_certificate="ca.pem")

    assert run.status == 3
    assert "`ca_certificate` is not a certificate's PEM text" in " ".join(run.output.split())


def test_a_machine_on_which_the_fake_cannot_run_scripts_is_an_error(tmp_path):
    run = certify_other(tmp_path, "GS-003", model="CannotRunScripts")

    assert run.status == 3
    assert "the fake fell short: script: no shell" in " ".join(run.output.split())


def test_the_warm_up_leaves_no_thread_for_a_fork_to_lose():
    code = (
        "import threading, mountproof.backends.reference_batch_service.warm_up;"
        "print(threading.active_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1\n"
