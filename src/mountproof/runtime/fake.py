"""Start a fake. `fakes/core/serve.py` is the other end."""

import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager

from mountproof.runtime.keeper import Keeper
from mountproof.runtime.program import PYTHON, Program
from mountproof.runtime.resident import Resident, listen
from mountproof.runtime.stage import Stage

PROCESS_LIMIT = 8192


class RunningFake(Resident):
    def __init__(self, name: str, stage: Stage, image: str | None) -> None:
        directory = stage.fake_directory(name)
        super().__init__(f"the {name} fake", stage, directory)
        stage.workspaces(name).mkdir(parents=True)
        for each in (directory, stage.workspaces(name)):
            each.chmod(0o711)
        if "." in name:
            stage.add_to_library(name.partition(".")[0])
        serve = "mountproof.fakes.core.serve"
        self._program = Program(
            command=[PYTHON, "-m", serve, name, str(directory), stage.runtime],
            directory=directory,
            environment={"LANG": "C.UTF-8"},
            image=image,
            writable=(directory,),
            process_limit=PROCESS_LIMIT,
        )

    def start(self) -> None:
        with (
            listen(self._directory / "control") as control,
            socket.create_server(("127.0.0.1", 0), backlog=512) as port,
        ):
            self._boot(self._program, control, port)


@contextmanager
def served_fake(name: str, image: str | None = None) -> Iterator[Stage]:
    """One fake on a stage of its own: in `image`, or as a local process."""
    with closing(Keeper()) as keeper:
        stage = Stage.create("container" if image else "process", keeper)
        fake = RunningFake(name, stage, image)
        try:
            fake.start()
            yield stage
        finally:
            fake.stop()
