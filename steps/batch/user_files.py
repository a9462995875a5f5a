"""The buckets in which a scenario's user keeps inputs, and expects outputs."""

import posixpath

from mountproof.run.context import Context
from mountproof.steps.batch.protocol import File
from mountproof.steps.batch.transfers import Files, Transfer


class UserFiles:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.before: dict[str, str] = {}
        """What each object held before any job, by its URL."""

    def plan(self, file: File, is_input: bool, is_missing: bool) -> Transfer:
        """Each has a neighbour whose name starts with its own, which a careless listing takes."""
        name = posixpath.basename(file.url)
        paths = [f"/{name}.txt", f"/in/{name}/deep.txt", "/.hidden"] if file.recursive else [""]
        files = {path: f"{self._context.token()} é\n" for path in paths}
        if file.recursive:
            files["/empty"] = ""
        transfer = Transfer(file, {} if is_missing else files)
        self.before[f"{file.url}.old"] = self._context.token()
        if is_input:
            self.before |= {file.url + path: text for path, text in transfer.files.items()}
        return transfer

    def create_buckets(self, names: set[str]) -> None:
        for bucket in sorted(names):
            start = f"gs://{bucket}/"
            objects = {url: text for url, text in self.before.items() if url.startswith(start)}
            files = {url.removeprefix(start): text for url, text in objects.items()}
            self._context.world.call("add_bucket", name=bucket, files=files)

    def now(self) -> dict[str, str]:
        buckets = {f"gs://{bucket_of(url)}" for url in self.before}
        return {url + path: text for url in buckets for path, text in self.at(url).items()}

    def at(self, url: str) -> Files:
        """The object of that name, and those in the folder of that name."""
        url, bucket = url.rstrip("/"), bucket_of(url)
        if not url.startswith("gs://") or bucket not in self._context.world.call("bucket_names"):
            return {}
        objects = self._context.world.call("bucket_files", name=bucket)
        named = ((f"gs://{bucket}/{name}", text) for name, text in objects.items())
        return {
            name.removeprefix(url): text for name, text in named if f"{name}/".startswith(f"{url}/")
        }


def bucket_of(url: str) -> str:
    return url.removeprefix("gs://").partition("/")[0]
