"""Drives `cromwell server`. Each job is a workflow, and its metadata is what the user is told."""

from collections.abc import Iterator
from http import HTTPStatus

from mountproof.backends.client_commands import Installation, Json, Unsupported
from mountproof.backends.cromwell.server import Cromwell, Server
from mountproof.backends.cromwell.workflow import workflow_of
from mountproof.driver import Driver, DriverError, serve

ENDINGS = {"Succeeded": "succeeded", "Failed": "failed", "Aborted": "cancelled"}


def calls(metadata: Json) -> list[Json]:
    """Each attempt of each task."""
    return [attempt for attempts in metadata.get("calls", {}).values() for attempt in attempts]


def messages(failures: list[Json]) -> Iterator[str]:
    for failure in failures:
        yield failure["message"]
        yield from messages(failure.get("causedBy", []))


def ending(metadata: Json) -> Json:
    state = ENDINGS[metadata["status"]]
    if state == "succeeded":
        return {"state": state, "outputs": calls(metadata)[-1].get("outputs", {})}
    events = [e["description"] for call in calls(metadata) for e in call.get("executionEvents", ())]
    return {"state": state, "reason": "\n".join([*messages(metadata.get("failures", [])), *events])}


class CromwellDriver(Driver):
    def start(self, workspace: str, options: Json, settings: Json) -> Json:
        self._cromwell = Cromwell(Installation(options, workspace))
        self._settings = settings
        # A time limit is in the server's configuration, so each needs a server of its own.
        self._servers: dict[int | None, Server] = {}
        self._server_of: dict[str, Server] = {}
        return {"ready": True, "version": self._cromwell.version}

    def submit(self, time_limit_seconds: int | None = None, **request: object) -> Json:
        try:
            workflow = workflow_of(request)
        except Unsupported as error:
            return {"rejected": str(error)}
        if time_limit_seconds not in self._servers:
            server = Server(self._cromwell, self._settings, time_limit_seconds)
            self._servers[time_limit_seconds] = server
        server = self._servers[time_limit_seconds]
        code, answer = server.submit(workflow)
        if code != HTTPStatus.CREATED:
            raise DriverError(f"Cromwell does not take the driver's workflow: {answer}")
        self._server_of[answer["id"]] = server
        return {"job": answer["id"]}

    def status(self, job: str) -> Json:
        # A workflow is not found until its metadata has been written.
        native = self._get(job, "status").get("status")
        if native not in ENDINGS:
            return {"state": "active", "native": native}
        return ending(self._get(job, "metadata")) | {"native": native}

    def cancel(self, job: str) -> None:
        self._server_of[job].call("POST", f"/{job}/abort")

    def logs(self, job: str) -> Json:
        attempts = calls(self._get(job, "logs"))
        return {"urls": [each[name] for each in attempts for name in ("stdout", "stderr")]}

    def kill(self) -> None:
        for server in self._servers.values():
            server.kill()

    def resume(self) -> None:
        for server in self._servers.values():
            server.start()

    def _get(self, job: str, subject: str) -> Json:
        code, answer = self._server_of[job].call("GET", f"/{job}/{subject}")
        if code not in (HTTPStatus.OK, HTTPStatus.NOT_FOUND):
            raise DriverError(f"Cromwell does not give a workflow's {subject}: {answer}")
        return answer if code == HTTPStatus.OK else {}


if __name__ == "__main__":
    serve(CromwellDriver())
