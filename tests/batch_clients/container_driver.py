"""The reference client with a container that cannot run, whose `volumes` follow `options.bind`."""

from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.driver import ReferenceDriver
from mountproof.backends.reference_batch.job_file import JobFile
from mountproof.driver import serve


class ContainerJob(JobFile):
    bind = None

    def task(self):
        container = {"imageUri": "acme/worker", "commands": ["acme-run", self.request["script"]]}
        if self.bind:
            paths = map(self.mount_path, self.storage())
            container["volumes"] = [self.bind.format(path=path) for path in paths]
        return {**super().task(), "runnables": [{"container": container}]}


class ContainerDriver(ReferenceDriver):
    def start(self, options, settings):
        ContainerJob.bind = options.get("bind")
        Client.job_file = ContainerJob
        return super().start(options, settings)


serve(ContainerDriver())
