"""A correct client that submits in the background, polls slowly, and does much by itself.

Each task is a job of its own. The client keeps the time, retries by sending a task again (on a
standard VM), and cancels by deleting.
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from google.api_core import exceptions

from mountproof.backends.google_sandbox import require_sandbox
from mountproof.backends.reference_batch.client import TRANSIENT, Client
from mountproof.backends.reference_batch.job_file import PREEMPTED
from mountproof.driver import Driver, serve

ACTIVE = {"state": "active"}
CANCELLED = {"state": "cancelled"}


class Workflow:
    def __init__(self, client, request, pause):
        self.client, self.request, self.pause = client, request, pause
        self.status = ACTIVE
        self.is_cancelled = False
        threading.Thread(target=self.run, daemon=True).start()

    def run(self):
        time.sleep(self.pause)
        tasks = self.request["tasks"]
        with ThreadPoolExecutor(tasks) as pool:
            endings = list(pool.map(lambda _: self.run_task(), range(tasks)))
        self.status = next((each for each in endings if each["state"] != "succeeded"), endings[0])

    def run_task(self):
        spare = {name: self.request[name] for name in ("retries", "preemption_retries")}
        task = {**self.request, "tasks": 1, "retries": 0, "preemption_retries": 0}
        task.pop("time_limit_seconds", None)
        while not self.is_cancelled:
            answer = self.client.submit(task)
            if "rejected" in answer:
                return {"state": "failed", "reason": answer["rejected"]}
            status = self.follow(answer["job"])
            was_preempted = f"code {PREEMPTED}" in (status.get("reason") or "")
            kind = (
                "preemption_retries" if was_preempted and spare["preemption_retries"] else "retries"
            )
            if status.get("native") != "FAILED" or not spare[kind]:
                return status
            spare[kind] -= 1
            task["spot"] = False
        return CANCELLED

    def follow(self, job):
        deadline = time.monotonic() + self.request.get("time_limit_seconds", float("inf"))
        while True:
            time.sleep(self.pause)
            status = self.client.status(job)
            if status["state"] != "active":
                return status
            if self.is_cancelled or time.monotonic() > deadline:
                return self.delete(job)

    def delete(self, job):
        try:
            retry = self.client.retry_on(*TRANSIENT)
            self.client.api.delete_job(name=self.client.name(job), retry=retry)
        except exceptions.GoogleAPIError as error:
            return {"state": "failed", "reason": str(error)}
        return CANCELLED


class BackgroundDriver(Driver):
    def start(self, options, settings):
        require_sandbox()
        self._client = Client(settings["project"], settings["location"])
        self._pause = options["poll_seconds"]
        self._workflows = []
        return {"ready": True}

    def submit(self, **request):
        self._workflows.append(Workflow(self._client, request, self._pause))
        return {"job": str(len(self._workflows))}

    def status(self, job):
        return self._workflows[int(job) - 1].status

    def cancel(self, job):
        self._workflows[int(job) - 1].is_cancelled = True


serve(BackgroundDriver())
