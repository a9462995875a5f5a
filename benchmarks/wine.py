"""A warm start through the shim, beside a plain warm start of the same program under Wine."""

import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.support import Row, medians
from mountproof.backends.wine.session import Session, windows_path
from mountproof.backends.wine.tools import COMPILER
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fake import served_fake

ROUNDS = 40
# The less a program does, the more the shim's share shows.
EMPTY_PROGRAM = b"int main(void) { return 0; }"
QUIET: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


def measure() -> tuple[float, float]:
    """Median seconds from start to exit: through the shim, and plain."""
    with (
        served_fake("winvolume") as run_directory,
        closing(RemoteWorld(run_directory, "winvolume", {})) as world,
        Session(world.environment) as session,
    ):
        program = session.directory / "empty.exe"
        subprocess.run([COMPILER, "-xc", "-o", program, "-"], input=EMPTY_PROGRAM, check=True)
        command = session.plain_command(windows_path(program))
        shimmed, plain = medians(
            ROUNDS,
            lambda: _run_shimmed(session, program),
            lambda: subprocess.run(command, env=session.environment, check=True, **QUIET),
        )
        if len(world.journal("hello")) != ROUNDS:
            raise RuntimeError("the shim must greet the model in its own starts, and in no other")
    return shimmed, plain


def _run_shimmed(session: Session, program: Path) -> None:
    with session.start(program, **QUIET | {"stderr": subprocess.PIPE}) as process:
        complaint = process.communicate()[1]
    if process.returncode:
        raise RuntimeError(f"a start through the shim exited {process.returncode}: {complaint!r}")


def rows() -> Iterator[Row]:
    shimmed, plain = measure()
    work = "A warm start of an empty program through the shim / a plain Wine start"
    yield Row(work, shimmed * 1000, plain * 1000, "ms", 1.5)
