"""A client that polls only its task is judged while the job waits, and has no task yet."""

from tests.harness.backends import write_backend
from tests.support import certify

DRIVER = """
from google.api_core.exceptions import NotFound
from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.driver import ReferenceDriver
from mountproof.driver import serve

status_of_job = Client.status

def status(self, job_id):
    try:
        self.api.get_task(name=f"{self.name(job_id)}/taskGroups/group0/tasks/0")
    except NotFound:
        return {"state": "active"}
    return status_of_job(self, job_id)

Client.status = status
serve(ReferenceDriver())
"""


def test_a_task_that_is_not_found_counts_as_a_look_at_its_job(tmp_path):
    (tmp_path / "driver.py").write_text(DRIVER)
    keys = {"suite": "batch", "driver": ["{python}", "driver.py"], "isolate": True}
    backend = write_backend(tmp_path, "task-poller", **keys)
    run = certify(tmp_path, backend, "--runtime", "process", "-m", "GB-066", "-n", "0")
    assert run.requirements("passed") == {"GB-066"}, run.output
