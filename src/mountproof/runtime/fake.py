"""Start a fake. `fakes/core/serve.py` is the other end."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from mountproof.base.package import folder
from mountproof.config.program import PYTHON, Program
from mountproof.fakes.core.stand_in import StandIn
from mountproof.runtime.daemon import Daemon, listen
from mountproof.runtime.isolation import IsolatedNetwork
from mountproof.runtime.reaper import Reaper
from mountproof.runtime.run_directory import RunDirectory

PROCESS_LIMIT = 8192


class RunningFake(Daemon):
    def __init__(
        self,
        name: str,
        run_directory: RunDirectory,
        image: str | None,
        *,
        isolate: bool = False,
        stand_ins: Iterable[StandIn] = (),
    ) -> None:
        directory = run_directory.fake_directory(name)
        super().__init__(f"the {name} fake", run_directory, directory)
        run_directory.workspaces(name).mkdir(parents=True)
        for each in (directory, run_directory.workspaces(name)):
            each.chmod(0o711)
        if "." in name:
            run_directory.add_to_library(name.partition(".")[0])
        seccomp = folder("fakes") / name / "seccomp.json"
        serve = "mountproof.fakes.core.serve"
        self._program = Program(
            command=[PYTHON, "-m", serve, name, str(directory), run_directory.runtime],
            directory=directory,
            environment={"LANG": "C.UTF-8"},
            image=image,
            readable=tuple(Path(it.folder) for it in stand_ins if it.folder),
            writable=(directory,),
            process_limit=PROCESS_LIMIT,
            seccomp=seccomp if seccomp.exists() else None,
        )
        self._held = ExitStack()
        self._ports = [
            self._held.enter_context(socket.create_server(("127.0.0.1", 0), backlog=512))
        ]
        if isolate:
            network = IsolatedNetwork(self._ports[0].getsockname()[1])
            self._ports.append(self._held.enter_context(closing(network)).listener)
            run_directory.isolation[name] = network.entry

    def start(self) -> None:
        with listen(self._directory / "control") as control:
            self._boot(self._program, control, *self._ports)
        for port in self._ports:
            port.close()  # Or clients would wait in its queue after the fake had died.

    def stop(self) -> None:
        super().stop()
        self._held.close()


@contextmanager
def served_fake(
    name: str, image: str | None = None, *, isolate: bool = False, stand_ins: Iterable[StandIn] = ()
) -> Iterator[RunDirectory]:
    """One fake in a run directory of its own: in `image`, or as a local process."""
    with closing(Reaper()) as reaper:
        run_directory = RunDirectory.create("container" if image else "process", reaper)
        fake = RunningFake(name, run_directory, image, isolate=isolate, stand_ins=stand_ins)
        try:
            fake.start()
            yield run_directory
        finally:
            fake.stop()
