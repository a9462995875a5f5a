"""The driver of `reference-batch`."""

from functools import partial

from mountproof import __version__
from mountproof.backends.google_sandbox import require_sandbox
from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.job_file import Json
from mountproof.backends.reference_batch.mutants import mutant
from mountproof.driver import Driver, serve


class ReferenceDriver(Driver):
    def start(self, options: Json, settings: Json) -> Json:
        require_sandbox()
        client = self._client_class(options)
        self._new_client = partial(client, settings["project"], settings["location"])
        self._client = self._new_client()
        return {"ready": True, "version": __version__}

    def submit(self, **request: object) -> Json:
        return self._client.submit(request)

    def status(self, job: str) -> Json:
        return self._client.status(job)

    def cancel(self, job: str) -> None:
        self._client.cancel(job)

    def logs(self, job: str) -> Json:
        return self._client.logs(job)

    def kill(self) -> None:
        """The client is an object in this process. All that it knows goes with it."""
        del self._client

    def resume(self) -> None:
        self._client = self._new_client()
        self._client.resume()

    def _client_class(self, options: Json) -> type[Client]:
        return mutant.choose(options, Client)


if __name__ == "__main__":
    serve(ReferenceDriver())
