"""How a backend's driver is run."""

import os
from dataclasses import replace
from pathlib import Path

from mountproof.catalog.backend import Backend
from mountproof.config.program import Program, with_search_paths
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fork_server import ForkServer
from mountproof.runtime.run_directory import RunDirectory


def driver_program(
    backend: Backend,
    world: RemoteWorld,
    run_directory: RunDirectory,
    image: str | None,
    timeout_scale: float,
) -> Program:
    """For one scenario."""
    (world.workspace / "home").mkdir(exist_ok=True)
    program = _program(
        backend, run_directory, image, world.workspace, home=world.workspace / "home"
    )
    variables = {**world.environment, "MOUNTPROOF_TIMEOUT_SCALE": f"{timeout_scale:g}"}
    return replace(program, environment=with_search_paths(program.environment, variables))


def fork_server(backend: Backend, run_directory: RunDirectory, image: str | None) -> ForkServer:
    """For all scenarios of a backend with `preload`, and of its mutants."""
    directory = fork_server_directory(backend, run_directory)
    program = _program(
        backend, run_directory, image, run_directory.workspaces(backend.suite.fake), home=directory
    )
    return ForkServer(run_directory, directory, program, backend.file.preload)


def fork_server_directory(backend: Backend, run_directory: RunDirectory) -> Path:
    return run_directory.directory / f"fork-{backend.identity}"


def _program(
    backend: Backend, run_directory: RunDirectory, image: str | None, workspace: Path, *, home: Path
) -> Program:
    # A private home keeps the user's real credentials and settings from the backend.
    defaults = {"HOME": str(home), "MOUNTPROOF_RUNTIME": run_directory.runtime}
    passed = {name: os.environ[name] for name in backend.file.pass_env if name in os.environ}
    directory = backend.path.parent
    return Program(
        command=backend.command,
        directory=directory,
        environment=defaults | passed,
        wrapper=run_directory.isolation.get(backend.suite.fake, ()) if backend.file.isolate else (),
        image=image,
        readable=(directory, *((directory / path).resolve() for path in backend.file.mounts)),
        # Our own images may keep their bytecode for the next scenario's container.
        writable=(workspace, run_directory.library) if backend.build else (workspace,),
        network=run_directory.network(backend.suite.network, backend.suite.fake),
        process_limit=backend.file.process_limit,
    )
