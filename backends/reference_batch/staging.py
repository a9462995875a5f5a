"""A job's inputs and outputs, copied between mounted buckets and the VM's own disk."""

from posixpath import dirname
from shlex import quote
from typing import Any

Json = dict[str, Any]


def bucket_of(file: Json) -> str:
    return str(file["url"].split("/")[2])


class Staging:
    def __init__(self, request: Json) -> None:
        self.inputs: list[Json] = request.get("inputs", [])
        self.outputs: list[Json] = request.get("outputs", [])

    def variables(self) -> dict[str, str]:
        return {file["variable"]: self.local(file) for file in self.inputs + self.outputs}

    def volumes(self) -> list[Json]:
        return [
            {
                "gcs": {"remotePath": bucket},
                "mountPath": f"/mnt/disks/buckets/{bucket}",
                "mountOptions": ["--implicit-dirs"],
            }
            for bucket in sorted(set(map(bucket_of, self.inputs + self.outputs)))
        ]

    def around(self, runnable: Json) -> list[Json]:
        """A runnable that fails skips those after it, and fails the task."""
        before = self.runnables([self.copy_in(file) for file in self.inputs])
        return [*before, runnable, *self.runnables([self.copy_out(file) for file in self.outputs])]

    def runnables(self, commands: list[str]) -> list[Json]:
        return [{"script": {"text": "\n".join(["set -e", *commands])}}] if commands else []

    def local(self, file: Json) -> str:
        """It mirrors the URL, so that two files of one name stay apart."""
        return f"/var/tmp/files/{file['url'].removeprefix('gs://')}"

    def remote(self, file: Json) -> str:
        return f"/mnt/disks/buckets/{file['url'].removeprefix('gs://')}"

    def copy_in(self, file: Json) -> str:
        return self.copy(self.remote(file), self.local(file))

    def copy_out(self, file: Json) -> str:
        return self.copy(self.local(file), self.remote(file))

    def copy(self, source: str, target: str) -> str:
        return f"mkdir -p {quote(dirname(target))}\ncp -RT {quote(source)} {quote(target)}"
