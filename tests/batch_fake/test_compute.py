"""Compute Engine's REST calls."""

import pytest
import requests

API = "https://compute.googleapis.com/compute/v1/projects/demo"
MACHINES = "zones/europe-west4-a/machineTypes"


def get(path, **query):
    return requests.get(f"{API}/{path}", query, timeout=30)


def pages(path, **query):
    while True:
        yield (page := get(path, **query).json())
        if "nextPageToken" not in page:
            return
        query["pageToken"] = page["nextPageToken"]


def test_a_machine_type_is_served_to_a_client_with_the_token(served):
    url, token = f"{API}/{MACHINES}/custom-2-8192", {"Authorization": f"Bearer {served.token}"}
    machine = requests.get(url, headers=token, timeout=30).json()
    assert (machine["guestCpus"], machine["memoryMb"]) == (2, 8192)
    assert requests.get(url, timeout=30).status_code == 401


def test_every_listed_machine_type_comes_once_and_can_be_got(fake_batch):
    listed = [it for page in pages(MACHINES, maxResults=200) for it in page["items"]]
    assert listed == [it for page in pages(MACHINES) for it in page["items"]]
    assert len({machine["name"] for machine in listed}) == len(listed) > 400
    for machine in listed[::25]:
        assert get(f"{MACHINES}/{machine['name']}").json() == machine
    assert get(f"{MACHINES}/c3d-standard-30-lssd").json()["bundledLocalSsds"]["partitionCount"] == 2


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('name = "c2-standard-4"', ["c2-standard-4"]),
        ("(name=c2-*) (guestCpus >= 30)", ["c2-standard-30", "c2-standard-60"]),
        ("isSharedCpu = true AND memoryMb < 1025 AND name != f1-micro", ["e2-micro"]),
        ("name = none", []),
    ],
)
def test_lists_are_filtered(fake_batch, text, names):
    assert [it["name"] for it in get(MACHINES, filter=text).json().get("items", [])] == names


def test_the_aggregated_list_has_each_zone_of_the_worlds_region(fake_batch):
    found = pages("aggregated/machineTypes", filter="name = e2-small", maxResults=3)
    scopes = [(zone, len(it["machineTypes"])) for p in found for zone, it in p["items"].items()]
    assert scopes == [(f"zones/us-central1-{letter}", 1) for letter in "abcf"]


def test_a_template_shows_its_machine_and_disks(fake_batch):
    disks = {"fast": {"type": "local-ssd", "size_gb": 375}, "old": {"existing": "genome"}}
    fake_batch.add_template("t", machine_type="n2-standard-2", spot=True, disks=disks)
    template = get("global/instanceTemplates/t").json()
    properties = template["properties"]
    assert properties["machineType"] == "n2-standard-2"
    assert properties["scheduling"] == {"provisioningModel": "SPOT"}
    _, fast, old = properties["disks"]
    assert fast["initializeParams"] == {"diskType": "local-ssd", "diskSizeGb": "375"}
    assert (fast["deviceName"], fast["type"], old["source"]) == ("fast", "SCRATCH", "genome")
    assert get("global/instanceTemplates").json()["items"] == [template]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        (f"{MACHINES}/n2-standard-3", 404),
        ("global/instanceTemplates/absent", 404),
        ("zones/us-central1/machineTypes/e2-small", 400),
        (f"{MACHINES}?pageToken=x", 400),
        (f"../other/{MACHINES}", 403),
        ("zones/us-central1-a/instances", 501),
        (f"{MACHINES}?filter=name eq n2.*", 501),
        (f"{MACHINES}?filter=name=a OR name=b", 501),
        (f"{MACHINES}?filter=name>a", 501),
    ],
)
def test_only_what_the_fake_lacks_is_a_gap(fake_batch, path, status):
    assert get(path).status_code == status
    assert bool(fake_batch.journal.gaps) == (status == 501)
