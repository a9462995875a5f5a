"""Drives our example node under Wine, or a vendor's program that speaks the same lines."""

import itertools
import sys
from pathlib import Path
from typing import Any

from mountproof.backends.wine import tools
from mountproof.backends.wine.programs import check_program, path_in_option
from mountproof.backends.wine.session import Session, windows_path
from mountproof.backends.wine_node.mutants import Correct, mutant
from mountproof.backends.wine_node.node import Node
from mountproof.driver import Driver, DriverError, serve

OPTIONS = {"program", "mutant"}


class WineNodeDriver(Driver):
    _program: Path
    _session: Session
    _node: Node

    def __init__(self) -> None:
        self._file_numbers = itertools.count(1)

    def start(self, options: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
        self._program = _program_of(options)
        self._session = Session()
        return self._start_node(settings)

    def restart(self, settings: dict[str, Any]) -> dict[str, Any]:
        self._stop_node()
        return self._start_node(settings)

    def slots(self) -> dict[str, Any]:
        answer = self._node.ask("slots", "slots")
        sizes = enumerate(answer[1].split() if answer else [], start=1)
        return {"slots": [{"slot": slot, "disk_kib": int(size)} for slot, size in sizes]}

    def log(self) -> dict[str, Any]:
        return {"text": self._node.log()}

    def submit(self, script: str, slot: int) -> dict[str, Any]:
        path = self._new_file("cmd")
        path.write_bytes(script.encode())
        answer = self._node.ask(f"run {slot} {windows_path(path)}", "job", "rejected")
        return dict([answer or ("rejected", self._node.ending())])

    def status(self, job: str) -> dict[str, Any]:
        match self._node.ask(f"status {job}", "active", "exited", "cancelled"):
            case ("exited", status):
                state = "succeeded" if status == "0" else "failed"
                return {"state": state, "native": f"exited {status}"}
            case (state, _):
                return {"state": state}
        return {"state": "failed", "reason": self._node.ending()}

    def cancel(self, job: str) -> None:
        self._node.ask(f"cancel {job}", "ok")

    def stop(self) -> None:
        if hasattr(self, "_node"):
            with self._session:
                self._stop_node()

    def _start_node(self, settings: dict[str, Any]) -> dict[str, Any]:
        arguments = [str(settings["reserved_mib"]), *settings["execute"]]
        self._node = Node(self._session, self._program, arguments, self._new_file("log"))
        if greeting := self._node.hear("ready"):
            return {"ready": True, "version": greeting[1] or None}
        return {"ready": False, "reason": self._node.ending()}

    def _stop_node(self) -> None:
        self._node.stop()
        # A driver's standard error goes into the evidence.
        sys.stderr.write(self._node.log())

    def _new_file(self, extension: str) -> Path:
        return self._session.directory / f"{next(self._file_numbers)}.{extension}"


def _program_of(options: dict[str, Any]) -> Path:
    if unknown := sorted(options.keys() - OPTIONS):
        raise DriverError(f"wine-node has no option {unknown[0]!r}; its one option is `program`")
    if "program" not in options:
        sources = Path(__file__).with_name("node")
        return tools.compiled(sources) / mutant.choose(options, Correct).file
    program = path_in_option(options["program"])
    check_program(program)
    return program.absolute()


if __name__ == "__main__":
    serve(WineNodeDriver())
