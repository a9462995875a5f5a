"""The driver of `reference-batch`."""

from mountproof import __version__
from mountproof.backends.google_sandbox import require_sandbox
from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.job_file import Json
from mountproof.backends.reference_batch.mutants import mutant
from mountproof.driver import Driver, serve


class ReferenceDriver(Driver):
    def start(self, options: Json, settings: Json) -> Json:
        require_sandbox()
        self._client = mutant.choose(options, Client)(settings["project"], settings["location"])
        return {"ready": True, "version": __version__}

    def submit(self, **request: object) -> Json:
        return self._client.submit(request)

    def status(self, job: str) -> Json:
        return self._client.status(job)

    def cancel(self, job: str) -> None:
        self._client.cancel(job)


if __name__ == "__main__":
    serve(ReferenceDriver())
