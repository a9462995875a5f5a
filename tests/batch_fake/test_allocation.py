"""Machine types, templates and the zones of existing disks, as a job meets them."""

import itertools

import pytest
from google.api_core.exceptions import BadRequest
from google.cloud import batch_v1

from mountproof.fakes.batch.fixture import mock_batch
from tests.batch_fake.jobs import PARENT, await_end, disk_job, events, job, state, submit

ZONES = [f"us-central1-{letter}" for letter in "abcf"]
PLACES = [list(zones) for n in range(4) for zones in itertools.combinations(ZONES, n)]


def refusal(client, description):
    with pytest.raises(BadRequest) as caught:
        submit(client, description, "refused")
    return caught.value.message


def on_machine(name, **needs):
    return job(policy={"machine_type": name}, compute_resource=needs)


def template_job(template, *devices, **allocation):
    volumes = [{"device_name": name, "mount_path": f"/mnt/disks/{name}"} for name in devices]
    allocation["instances"] = [{"instance_template": template}]
    return job(top={"allocation_policy": allocation}, volumes=volumes)


@pytest.mark.parametrize("zones", PLACES, ids=lambda zones: "".join(z[-1] for z in zones) or "-")
@pytest.mark.parametrize("homes", [ZONES[1:2], ZONES[1:3]], ids=["zonal", "regional"])
def test_a_job_must_be_confined_to_its_existing_disk(fake_batch, client, homes, zones):
    url = fake_batch.add_disk("d", **{"replica_zones": homes} if homes[1:] else {"zone": homes[0]})
    description = disk_job(url, places=[f"zones/{zone}" for zone in zones])
    if set(zones) <= set(homes) and (zones or "/regions/us-central1/" in url):
        submit(client, description)
        assert state(client) == "SUCCEEDED"
        assert fake_batch.tasks("j")[0]["vm"].split("/")[1] in (zones or homes)
    else:
        assert f"confined to zones/{homes[0]}" in refusal(client, description)


def test_a_region_holds_only_its_own_regional_disks(fake_batch, client):
    fake_batch.add_disk("near", replica_zones=ZONES[2:])
    fake_batch.add_disk("far", replica_zones=["europe-west1-b", "europe-west1-c"])
    fake_batch.add_disk("zonal")
    submit(client, disk_job("near", places=["regions/us-central1"]))
    assert state(client) == "SUCCEEDED"
    for name in ("far", "zonal"):
        assert f"disks/{name}'" in refusal(client, disk_job(name, places=["regions/us-central1"]))


def test_two_regional_disks_need_a_zone_in_common(fake_batch, client):
    for name, zones in {"ab": ZONES[:2], "bc": ZONES[1:3], "cf": ZONES[2:]}.items():
        fake_batch.add_disk(name, replica_zones=zones)
    submit(client, job(policy={"disks": [{"existing_disk": "ab"}, {"existing_disk": "bc"}]}))
    assert fake_batch.tasks("j")[0]["vm"].startswith("zones/us-central1-b/")
    apart = job(policy={"disks": [{"existing_disk": "ab"}, {"existing_disk": "cf"}]})
    assert "confined" in refusal(client, apart)


@pytest.mark.parametrize(
    ("name", "cpus", "mib"),
    [
        ("n2-standard-4", 4, 16384),
        ("n1-standard-1", 1, 3840),
        ("n1-highcpu-2", 2, 1843),
        ("c2d-highcpu-4", 4, 8192),
        ("e2-medium", 2, 4096),
        ("a2-highgpu-2g", 24, 174080),
        ("custom-1-2048", 1, 2048),
        ("n2-custom-2-32768-ext", 2, 32768),
    ],
)
def test_a_task_may_ask_for_the_whole_machine_and_no_more(fake_batch, client, name, cpus, mib):
    submit(client, on_machine(name, cpu_milli=cpus * 1000, memory_mib=mib))
    submit(client, on_machine(name), "defaults")
    assert (state(client), state(client, "defaults")) == ("SUCCEEDED", "SUCCEEDED")
    for needs in ({"cpu_milli": cpus * 1000 + 1}, {"memory_mib": mib + 1}):
        cause = refusal(client, on_machine(name, **needs))
        assert f'machine_type "{name}" cannot satisfy compute_resource' in cause


@pytest.mark.parametrize(
    "name",
    [
        *("no-such-machine", "n2-standard-3", "N2-standard-4", "n2-*", "n2-standard-4-lssd"),
        *("custom-3-6144", "custom-2-2000", "custom-2-1024", "custom-1-8192", "c2-custom-4-8192"),
    ],
)
def test_a_machine_type_that_does_not_exist_is_refused(fake_batch, client, name):
    assert f'"{name}" was not found' in refusal(client, on_machine(name))
    assert fake_batch.jobs() == []


def with_ssds(*ssds, machine=""):
    disks = [{"new_disk": {"type_": "local-ssd", **ssd}} for ssd in ssds]
    return job(policy={"machine_type": machine, "disks": disks})


def with_gpus(model, count):
    return job(policy={"accelerators": [{"type_": model, "count": count}]})


def in_subnetwork(region):
    interface = {"subnetwork": f"projects/demo/regions/{region}/subnetworks/own"}
    return job(top={"allocation_policy": {"network": {"network_interfaces": [interface]}}})


def cut_off(options):
    return job(
        {"container": {"image_uri": "a", "block_external_network": True, "options": options}}
    )


def logging_to(path):
    return job(top={"logs_policy": {"destination": "PATH", "logs_path": path}})


# The cause, a job that is refused for it, and the nearest job that runs.
REFUSALS = [
    ("No disk type is 'pd-sdd'", disk_job({"type_": "pd-sdd"}), disk_job({"type_": "pd-ssd"})),
    ("No disk type is 'PD-SSD'", job(policy={"boot_disk": {"type_": "PD-SSD"}}), job()),
    *(
        (f'"{name}" cannot have local SSDs', with_ssds({}, machine=name), on_machine(name))
        for name in ("e2-medium", "e2-custom-2-4096", "n4-standard-2", "c3-standard-8")
    ),
    ("only one local SSD setting", with_ssds({}, {}), with_ssds({"size_gb": 750})),
    ("SCSI or NVMe", with_ssds({"disk_interface": "IDE"}), with_ssds({"disk_interface": "NVMe"})),
    ("No accelerator type", with_gpus("nvidia-t4", 1), with_gpus("nvidia-tesla-t4", 1)),
    ("must be one of 1, 2, 4.", with_gpus("nvidia-tesla-t4", 8), with_gpus("nvidia-tesla-v100", 8)),
    ("The count of nvidia-l4", with_gpus("nvidia-l4", 0), with_gpus("nvidia-l4", 2)),
    ("No machine type can", on_machine("", cpu_milli=10**7), on_machine("", cpu_milli=10**5)),
    ("is not in us-central1", in_subnetwork("us-west1"), in_subnetwork("us-central1")),
    ("block_external_network", cut_off("--rm --network=host"), cut_off("--rm")),
    ("PATH needs one", logging_to(""), logging_to("/tmp/log")),
]


@pytest.mark.parametrize(("cause", "wrong", "right"), REFUSALS, ids=[it[0] for it in REFUSALS])
def test_a_job_that_no_vm_could_run_is_refused(client, cause, wrong, right):
    assert cause in refusal(client, wrong)
    submit(client, right)
    assert state(client) == "SUCCEEDED"


def test_a_templates_machine_and_disks_are_checked_as_a_policys_are(fake_batch, client):
    fake_batch.add_template("e2", machine_type="e2-medium", disks={"d": {"type": "local-ssd"}})
    fake_batch.add_template("typo", disks={"d": {"type": "pd-sdd"}})
    assert "cannot have local SSDs" in refusal(client, template_job("e2"))
    assert "No disk type" in refusal(client, template_job("typo"))


def test_a_script_works_on_built_in_ssds_and_on_a_templates_disks(open_world):
    disks = {
        "tools": {"type": "pd-ssd", "image": "tools"},
        "fast": {"type": "local-ssd", "size_gb": 750},
    }
    template = {"machine_type": "c3-standard-8-lssd", "disks": disks}
    world, client = open_world(images={"tools": {"files": {"a": "1"}}}, templates={"t": template})
    description = template_job("t", *disks)
    text = "cd /mnt/disks; cp tools/a fast/b && cat fast/b"
    description.task_groups[0].task_spec.runnables[0].script.text = text
    submit(client, description)
    assert (await_end(world), world.call("output", job="j")) == ("SUCCEEDED", "1")
    assert [disk["built_in"] for disk in world.call("disks", job="j")] == [False, True]


def test_a_world_can_add_a_machine_type():
    with mock_batch(machine_types={"n9-standard-2": {"cpus": 2, "memory_mib": 9000}}):
        client = batch_v1.BatchServiceClient()
        submit(client, on_machine("n9-standard-2", memory_mib=9000))
        assert "cannot satisfy" in refusal(client, on_machine("n9-standard-2", memory_mib=9001))


def test_a_job_has_at_most_one_megabyte(client):
    submit(client, job("#" * 1_000_000))
    assert "the limit is 1 MB" in refusal(client, job("#" * (1 << 20)))
    assert "the limit is 1 MB" in refusal(client, job(*["#" * 100_000] * 30))


def test_tags_and_boot_disks_are_checked(client):
    submit(client, job(top={"allocation_policy": {"tags": ["allow-ssh"]}}))
    assert "RFC 1035" in refusal(client, job(top={"allocation_policy": {"tags": ["allow_ssh"]}}))
    assert "local SSD" in refusal(client, job(policy={"boot_disk": {"type_": "local-ssd"}}))


@pytest.mark.parametrize(
    ("machine", "size_gb"),
    [("c3-standard-8-lssd", 750), ("a2-ultragpu-1g", 375), ("z3-highmem-8-highlssd", 3000)],
)
def test_built_in_ssds_are_mounted_only_by_a_job_that_names_them(
    fake_batch, client, machine, size_gb
):
    submit(client, disk_job({"type_": "local-ssd", "size_gb": size_gb}, machine=machine))
    submit(client, on_machine(machine), "silent")
    submit(
        client, disk_job({"type_": "local-ssd", "size_gb": size_gb + 1}, machine=machine), "more"
    )
    for job_id, mounts in (("j", 1), ("silent", 0)):
        (disk,) = fake_batch.disks(job_id)
        assert state(client, job_id) == "SUCCEEDED"
        assert (disk["built_in"], disk["size_gb"], len(disk["mounts"])) == (True, size_gb, mounts)
    assert "cannot have" in "".join(events(client, "more"))


@pytest.mark.parametrize("prefix", ["", "global/instanceTemplates/", None])
def test_a_template_gives_the_machine_and_its_disks(fake_batch, client, prefix):
    disks = {
        "scratch": {"type": "pd-ssd", "size_gb": 50},
        "tools": {"image": fake_batch.add_image("tools")},
        "genome": {"existing": fake_batch.add_disk("genome", replica_zones=ZONES[2:])},
    }
    url = fake_batch.add_template("t", machine_type="n2-standard-8", spot=True, disks=disks)
    name = f"https://www.googleapis.com/compute/v1/{url}" if prefix is None else f"{prefix}t"
    submit(client, template_job(name, *disks))
    shown = client.get_job(name=f"{PARENT}/jobs/j")
    (vm,) = shown.status.task_groups["group0"].instances
    assert (vm.machine_type, vm.provisioning_model.name) == ("n2-standard-8", "SPOT")
    assert shown.allocation_policy.instances[0].instance_template == name
    found = [(it["kind"], it["type"], it["size_gb"]) for it in fake_batch.disks("j")]
    assert found == [("blank", "pd-ssd", 50), ("image", "pd-standard", 10), ("existing", "", 10)]
    assert state(client) == "SUCCEEDED"


def test_a_job_must_agree_with_its_template(fake_batch, client):
    fake_batch.add_template("t", service_account="vm@demo.iam.gserviceaccount.com")
    too_large = template_job("t")
    too_large.task_groups[0].task_spec.compute_resource.cpu_milli = 2000
    for cause, description in {
        "was not found": template_job("absent"),
        "not a global template": template_job("regions/us-central1/instanceTemplates/t"),
        "of this project": template_job("projects/other/global/instanceTemplates/t"),
        "No attached disk": template_job("t", "scratch"),
        "template's service account": template_job("t", service_account={"email": "other@demo"}),
        "cannot satisfy": too_large,
    }.items():
        assert cause in refusal(client, description)
    assert submit(client, template_job("t")).allocation_policy.service_account.email[:3] == "vm@"
