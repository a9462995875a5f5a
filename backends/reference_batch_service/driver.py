"""The driver of `reference-batch-service`, which serves the fake from its own process."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mountproof import __version__
from mountproof.backends.reference_batch_service import rehearsal
from mountproof.backends.reference_batch_service.mutants import mutant
from mountproof.driver import Driver, DriverError, serve
from mountproof.fakes.batch import embedded, needs
from mountproof.fakes.batch.service import BatchService
from mountproof.fakes.batch.world import BatchWorld

Json = dict[str, Any]


class ReferenceDriver(Driver):
    def __init__(self, model: type[BatchWorld] = BatchWorld) -> None:
        self._model = model
        self._running = ExitStack()

    def start(self, options: Json, settings: Json) -> Json:
        if remedies := needs.missing():
            raise DriverError("; ".join(remedies))
        chosen: Any = mutant.choose(options, self._model)
        is_model = issubclass(chosen, BatchWorld)
        model, service = (chosen, BatchService) if is_model else (self._model, chosen)
        self._fake = self._running.enter_context(
            embedded.serve(model, {"location": settings["location"]}, service_type=service)
        )
        _refuse(rehearsal.gaps(self._model))
        self._scheme = "https" if options.get("tls") else "http"
        return {"ready": True, "version": __version__}

    def credentials(self) -> Json:
        return {"token": self._fake.token}

    def endpoints(self) -> Json:
        url = f"{self._scheme}://{self._fake.endpoint}"
        return {
            "grpc": url,
            "rest": url,
            "project": self._fake.call("describe")["project"],
            "ca_certificate": Path(self._fake.ca_file).read_text(),
        }

    def create_snapshot(self, **source: Any) -> Json:
        return {"url": self._fake.call("add_snapshot", **source)}

    def create_image(self, **source: Any) -> Json:
        return {"url": self._fake.call("add_image", **source)}

    def create_disk(self, **source: Any) -> Json:
        return {"url": self._fake.call("add_disk", **source)}

    def stop(self) -> None:
        self._running.close()
        for entry in self._fake.world.journal.entries:
            if entry.data.get("code") != "OK":
                print(entry.call, entry.result)
        _refuse(self._fake.world.journal.gaps)


def _refuse(gaps: Sequence[str]) -> None:
    if gaps:
        raise DriverError(f"the fake fell short: {gaps[0]}")


if __name__ == "__main__":
    serve(ReferenceDriver())
