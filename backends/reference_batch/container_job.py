"""The same job with its script in a container. It is correct; the mutants build on it."""

from mountproof.backends.reference_batch.job_file import JobFile, Json


class ContainerJob(JobFile):
    def runnable(self) -> Json:
        return {"container": self.container()}

    def container(self) -> Json:
        return {
            "imageUri": "debian:stable-slim",
            "entrypoint": "/bin/sh",
            "commands": ["-c", self.request["script"]],
            "volumes": [self.bind(storage) for storage in self.storage()],
        }

    def path_for_script(self, storage: Json) -> str:
        return f"/data/{self.device_name(storage)}"

    def bind(self, storage: Json) -> str:
        return f"{self.mount_path(storage)}:{self.path_for_script(storage)}"
