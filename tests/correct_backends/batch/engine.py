"""A correct client in the manner of a workflow engine, in which everything is a container.

The script goes through a bucket, and runs as user 1000 with its storage behind binds and links.
Unless the service is to retry it, its task succeeds whatever it does, and its exit status comes
back in an object. Outputs and logs go to folders that the client chooses.
"""

import os
import secrets
from shlex import quote

import requests

from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.container_job import ContainerJob
from mountproof.backends.reference_batch.driver import ReferenceDriver
from mountproof.driver import serve

WORK = "/var/work/$BATCH_TASK_INDEX"


class EngineJob(ContainerJob):
    def __init__(self, request):
        super().__init__({**request, "inputs": [], "outputs": []})
        self.inputs, self.outputs = request.get("inputs", []), request.get("outputs", [])
        self.folder = request["folder"]

    def task(self):
        last = {**tool(self.copy_out()), "alwaysRun": True}
        return {**super().task(), "runnables": [tool(self.copy_in()), self.runnable(), last]}

    def copy_in(self):
        yield f"mkdir -p {WORK} && cd {WORK} && gsutil cp {self.folder}/script script"
        for file in self.inputs:
            name, url = file["variable"], quote(file["url"])
            is_folder = file["recursive"]
            yield (
                f"mkdir -p {name}; gsutil rsync -r {url} {name}"
                if is_folder
                else f"gsutil cp {url} {name}"
            )

    def copy_out(self):
        yield f"cd {WORK} && gsutil cp stdout stderr status {self.folder}/$BATCH_TASK_INDEX/"
        yield '[ "$(cat status)" = 0 ] || exit 0'
        for file in self.outputs:
            copy = "rsync -r" if file["recursive"] else "cp"
            yield f"gsutil {copy} {file['variable']} {self.folder}/{file['variable']}"

    def container(self):
        links = {each["variable"]: self.path_for_script(each) for each in self.storage()}
        names = [*links, *(file["variable"] for file in self.inputs + self.outputs)]
        is_retried = self.request["retries"] or self.request["preemption_retries"]
        lines = [
            "cd /work/$BATCH_TASK_INDEX",
            *(f"ln -sfn {path} {name}" for name, path in links.items()),
            *(f"export {name}=./{name}" for name in names),
            "bash script > stdout 2> stderr; echo $? > status",
            'exit "$(cat status)"' if is_retried else "",
        ]
        container = super().container()
        container["volumes"].append("/var/work:/work")
        return {**container, "commands": ["-c", "\n".join(lines)], "options": "--user 1000"}

    def bucket_options(self, storage):
        return [*super().bucket_options(storage), "-o allow_other", "--uid=1000"]


def tool(lines):
    commands = ["bash", "-ec", "\n".join(lines)]
    container = {"imageUri": "google/cloud-sdk", "commands": commands}
    return {"container": {**container, "volumes": ["/var/work:/var/work"]}}


class Engine(Client):
    job_file = EngineJob
    bucket = None
    database = None
    """Each job's request. It outlives a restart."""

    def submit(self, request):
        request = {**request, "folder": f"gs://{self.bucket}/{secrets.token_hex(8)}"}
        name = request["folder"].split("/")[3] + "/script"
        requests.post(
            f"{os.environ['STORAGE_EMULATOR_HOST']}/upload/storage/v1/b/{self.bucket}/o",
            params={"uploadType": "media", "name": name},
            data=request["script"].encode(),
        ).raise_for_status()
        answer = super().submit(request)
        self.database[answer.get("job")] = request
        return answer

    def status(self, job_id):
        status, request = super().status(job_id), self.database[job_id]
        if status["state"] != "succeeded":
            return status
        for task in range(request["tasks"]):
            if exit_status := int(self.read(f"{request['folder']}/{task}/status")):
                return {"state": "failed", "reason": f"the script's exit status is {exit_status}"}
        names = [file["variable"] for file in request.get("outputs", [])]
        return {**status, "outputs": {name: f"{request['folder']}/{name}" for name in names}}

    def logs(self, job_id):
        request = self.database[job_id]
        return {"urls": [f"{request['folder']}/{task}/" for task in range(request["tasks"])]}

    def read(self, url):
        name = url.split("/", 3)[3].replace("/", "%2F")
        address = f"{os.environ['STORAGE_EMULATOR_HOST']}/storage/v1/b/{self.bucket}/o/{name}"
        return requests.get(address, params={"alt": "media"}).text


class EngineDriver(ReferenceDriver):
    def start(self, options, settings):
        Engine.bucket, Engine.database = settings["bucket"], {}
        return super().start(options, settings)

    def _client_class(self, options):
        return Engine


serve(EngineDriver())
