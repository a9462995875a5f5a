"""Short ways to write, send and await jobs."""

import time

from google.cloud import batch_v1

PARENT = "projects/demo/locations/us-central1"
TICKET_ERROR = "mount: /mnt/disks/conda_disk: special device UUID= does not exist."
PATIENCE = 60
_FINAL = ("SUCCEEDED", "FAILED", "CANCELLED")


def script(text, **keys):
    return {"script": {"text": text}, **keys}


def container(image, **keys):
    return {"container": {"image_uri": image}, **keys}


def shell_container(text, *volumes, options="", image="debian:12", **keys):
    fields = {"entrypoint": "/bin/bash", "commands": ["-c", text], "options": options}
    return {"container": {"image_uri": image, "volumes": volumes, **fields}, **keys}


def job(*runnables, group=None, policy=None, top=None, **spec):
    runnables = [script(each) if isinstance(each, str) else each for each in runnables or ["true"]]
    return batch_v1.Job(
        task_groups=[{"task_spec": {"runnables": runnables, **spec}, **(group or {})}],
        **{"allocation_policy": {"instances": [{"policy": policy or {}}]}, **(top or {})},
    )


def disk_job(disk, *runnables, options=(), path="/mnt/disks/conda", machine="", **keys):
    """A job in one zone with one disk: a new one's fields, or an existing one's URL."""
    attached = {"existing_disk" if isinstance(disk, str) else "new_disk": disk}
    places = keys.pop("places", ["zones/us-central1-a"])
    description = job(
        *runnables,
        policy={"machine_type": machine, "disks": [{"device_name": "conda_disk", **attached}]},
        volumes=[{"device_name": "conda_disk", "mount_path": path, "mount_options": options}],
        **keys,
    )
    description.allocation_policy.location.allowed_locations = places
    return description


def bucket_job(remote_path, *runnables, options=(), path="/mnt/disks/share", **keys):
    volume = {"gcs": {"remote_path": remote_path}, "mount_path": path, "mount_options": options}
    return job(*runnables, volumes=[volume], **keys)


def submit(client, description, job_id="j", **keys):
    request = {"parent": PARENT, "job": description, "job_id": job_id, **keys}
    return client.create_job(request, retry=None)


def state(client, job_id="j"):
    return client.get_job(name=f"{PARENT}/jobs/{job_id}").status.state.name


def events(client, job_id="j"):
    status = client.get_job(name=f"{PARENT}/jobs/{job_id}").status
    return [event.description for event in status.status_events]


def await_news(world, condition):
    """Wait on the journal of a world in a running fake."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, world.journal()
        world.read_news(wait=1)


def await_end(world, job_id="j"):
    await_news(world, lambda: world.call("job", job=job_id)["status"]["state"] in _FINAL)
    return world.call("job", job=job_id)["status"]["state"]
