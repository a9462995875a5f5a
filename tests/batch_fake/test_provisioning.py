"""Which disks a job gets and which mounts fail, on the in-process world."""

import pytest
from pydantic import ValidationError

from mountproof.fakes.batch.config import BatchConfig
from tests.batch_fake.jobs import (
    TICKET_ERROR,
    bucket_job,
    container,
    disk_job,
    events,
    job,
    state,
    submit,
)


@pytest.mark.parametrize(
    ("disk", "expected"),
    [
        ({"size_gb": 30}, ("blank", "pd-standard", 30)),
        ({"snapshot": "s", "size_gb": 5}, ("snapshot", "pd-standard", 20)),
        ({"image": "global/images/i", "type_": "pd-ssd", "size_gb": 99}, ("image", "pd-ssd", 10)),
        ({"type_": "local-ssd", "size_gb": 376}, ("local-ssd", "local-ssd", 750)),
        (
            "https://www.googleapis.com/compute/v1/projects/demo/zones/us-central1-a/disks/d",
            ("existing", "", 10),
        ),
    ],
)
def test_each_kind_of_disk_has_its_type_and_size(fake_batch, client, disk, expected):
    fake_batch.add_snapshot("s", size_gb=20)
    fake_batch.add_image("i")
    fake_batch.add_disk("d")
    submit(client, disk_job(disk))
    assert state(client) == "SUCCEEDED"
    assert [(d["kind"], d["type"], d["size_gb"]) for d in fake_batch.disks("j")] == [expected]


def test_without_snapshot_access_only_snapshots_fail(fake_batch, client):
    fake_batch.set_snapshot_access(False)
    submit(client, disk_job({"snapshot": fake_batch.add_snapshot("conda")}))
    submit(client, disk_job({"image": fake_batch.add_image("conda")}), "image")
    submit(client, disk_job({}), "blank")
    assert [each["status"]["state"] for each in fake_batch.jobs()] == ["FAILED", *["SUCCEEDED"] * 2]
    assert TICKET_ERROR in events(client)[-1]


def gpu_job(gpu, machine):
    return job(policy={"machine_type": machine, "accelerators": [{"type_": gpu, "count": 1}]})


FAILURES = [
    ("snapshots/absent' was not found", disk_job({"snapshot": "absent"})),
    ("disks/absent' was not found", disk_job("absent")),
    ("[pd-standard, n4-standard-2]", disk_job({}, machine="n4-standard-2")),
    ("cannot have 1 local SSDs", disk_job({"type_": "local-ssd"}, machine="n2-standard-16")),
    (
        "[hyperdisk-balanced, e2-medium]",
        disk_job({"type_": "hyperdisk-balanced"}, machine="e2-medium"),
    ),
    ("[pd-standard, g2-standard-4]", disk_job({}, machine="g2-standard-4")),
    ("[nvidia-tesla-t4, n2-standard-2]", gpu_job("nvidia-tesla-t4", "n2-standard-2")),
    ("[nvidia-l4, custom-2-8192]", gpu_job("nvidia-l4", "custom-2-8192")),
    ("than the image size (50 GB)", job(policy={"boot_disk": {"image": "large", "size_gb": 49}})),
    ("special device UUID=", disk_job({"snapshot": "raw"})),
    ("wrong fs type", disk_job({"snapshot": "unclean"}, options=["noload"])),
    ("bad option", disk_job({}, options=["RO"])),
    ("cannot mount /dev/sdb read-only", disk_job("unclean", options=["ro"])),
    ("Read-only file system", disk_job({}, container("tool"), path="/mnt/share")),
    ("bucket doesn't exist", bucket_job("absent")),
    ("requester pays", bucket_job("paid")),
]


@pytest.mark.parametrize(("cause", "description"), FAILURES, ids=[cause for cause, _ in FAILURES])
def test_a_job_without_its_storage_fails_with_the_cause(fake_batch, client, cause, description):
    fake_batch.add_image("large", size_gb=50)
    fake_batch.add_disk("unclean", unflushed={"late": ""})
    fake_batch.add_snapshot("unclean", unflushed={"late": ""})
    fake_batch.add_snapshot("raw", formatted=False)
    fake_batch.add_bucket("paid", requester_pays=True)
    submit(client, description)
    assert state(client) == "FAILED"
    assert cause in "\n".join(events(client))
    assert fake_batch.journal.gaps == []


@pytest.mark.parametrize(
    "description",
    [
        gpu_job("nvidia-tesla-t4", "custom-2-8192"),
        gpu_job("nvidia-l4-vws", "g2-standard-4"),
        gpu_job("nvidia-tesla-t4", ""),
        job(policy={"boot_disk": {"image": "large", "size_gb": 50}}),
        job(policy={"boot_disk": {"image": "large"}}),
        job(policy={"boot_disk": {"size_gb": 1}}),
        disk_job({"type_": "hyperdisk-balanced"}, machine="n4-standard-2"),
    ],
)
def test_a_vm_that_compute_engine_can_make_runs(fake_batch, client, description):
    fake_batch.add_image("large", size_gb=50)
    submit(client, description)
    assert state(client) == "SUCCEEDED"


def test_a_billing_project_opens_a_requester_pays_bucket(fake_batch, client):
    fake_batch.add_bucket("paid", requester_pays=True)
    submit(client, bucket_job("paid", options=["--billing-project demo", "-o ro"]))
    assert (state(client), fake_batch.mounts("j")[0]["read_only"]) == ("SUCCEEDED", True)


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        ({"snapshot_acces": False}, "snapshot_acces"),
        ({"snapshots": {"s": {"files": {"../x": ""}}}}, "not a relative path"),
        ({"snapshots": {"s": {"files": {"/x": ""}}}}, "not a relative path"),
        ({"images": {"s": {"files": {"a": ""}, "unflushed": {"a/b": ""}}}}, "a file and a"),
        ({"disks": {"d": {"replica_zones": ["us-east1-b", "us-west1-b"]}}}, "of one region"),
        ({"templates": {"t": {"disks": {"d": {"image": "a", "existing": "b"}}}}}, "at most one"),
        ({"nfs": {"/share": {}}}, "not a server and a path"),
        ({"nfs": {"server:/share/": {}}}, "not a server and a path"),
        ({"secrets": {"key": {"versions": []}}}, "at least 1 item"),
        ({"faults": [{"call": "GetJobs"}]}, "no call is named"),
        ({"faults": [{"call": "queue"}]}, "has no 'fail' fault"),
        ({"faults": [{"call": "GetJob", "code": 503}]}, "not a gRPC error code"),
    ],
)
def test_a_wrong_world_file_names_the_cause(world, cause):
    with pytest.raises(ValidationError, match=cause):
        BatchConfig.model_validate(world)
