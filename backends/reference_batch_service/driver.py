"""The driver of `reference-batch-service`, which serves the fake from its own process."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mountproof import __version__
from mountproof.backends.reference_batch_service import rehearsal
from mountproof.backends.reference_batch_service.mutants import mutant
from mountproof.driver import Driver, DriverError, serve
from mountproof.fakes.batch import embedded, needs
from mountproof.fakes.batch.parts import Parts

Json = dict[str, Any]


class ReferenceDriver(Driver):
    replacements: tuple[type, ...] = ()
    """With `world_file`, what a subclass sets to make another service of the fake."""
    world_file: Mapping[str, Any] = {}

    def __init__(self) -> None:
        self._running = ExitStack()

    def start(self, options: Json, settings: Json) -> Json:
        if remedies := needs.missing():
            raise DriverError("; ".join(remedies))
        defect = [mutant.classes[options["mutant"]]] if "mutant" in options else []
        config = {**self.world_file, "location": settings["location"]}
        self._fake = self._running.enter_context(
            embedded.serve(config=config, parts=Parts(*self.replacements, *defect))
        )
        _refuse(rehearsal.gaps(*self.replacements))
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
