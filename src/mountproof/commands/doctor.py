"""`mountproof doctor`: what this machine lacks, and what to do about it."""

import contextlib
import importlib
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from mountproof.base.console import say
from mountproof.base.errors import HarnessError
from mountproof.base.exit_status import ExitStatus
from mountproof.base.limits import FAKE_SECONDS
from mountproof.catalog.backend import Backend, all_shipped
from mountproof.catalog.suite import Check, shipped_suites
from mountproof.config.program import PYTHON, Program, Streams
from mountproof.runtime import debian
from mountproof.runtime.engine import why_no_containers
from mountproof.runtime.isolation import why_no_isolation
from mountproof.runtime.reaper import Reaper
from mountproof.runtime.run_directory import RunDirectory


def run() -> int:
    """The status says whether the default run can work, in the runtime that `auto` would choose."""
    basics = _show("Both runtimes", _basics())
    obstacle = why_no_containers()
    remedy = f"{obstacle}; install or start Docker and join its group, or use --runtime process"
    _show("The container runtime", [Check("a local Docker engine", not obstacle, remedy)])
    if obstacle is None:
        _show("Without an image registry", [_bootstrap()])
    _show("With `isolate`", [_isolation()])
    for suite in shipped_suites():
        _show(f"The process runtime: {suite.name}", suite.local_checks())
    local = {backend.name: _show_backend(backend) for backend in all_shipped()}
    # Only the references count: a suite's checks include tools that they do not use, such as Wine.
    ready = basics and (
        obstacle is None or all(local[suite.reference] for suite in shipped_suites())
    )
    runtime = "process" if obstacle else "container"
    say(f"`mountproof certify` {'can' if ready else 'cannot'} run here, in the {runtime} runtime.")
    return ExitStatus.PASSED if ready else ExitStatus.HARNESS


def _basics() -> Iterator[Check]:
    scratch = os.path.realpath(tempfile.gettempdir())
    yield Check(
        f"programs may run from {scratch}",
        not os.statvfs(scratch).f_flag & os.ST_NOEXEC,
        "it is mounted noexec; set TMPDIR to a folder that is not",
    )
    obstacle = _why_no_programs()
    yield Check("a run's directory can be made, and a program started", not obstacle, obstacle)


def _why_no_programs() -> str:
    """Does what every run begins with, so that a Python that cannot is found out here."""
    try:
        with contextlib.closing(Reaper()) as reaper, Path(os.devnull).open("r+b") as nothing:
            run_directory = RunDirectory.create("process", reaper)
            program = Program([PYTHON, "-c", "import mountproof.driver"], run_directory.directory)
            running = run_directory.start(program, Streams(*[nothing.fileno()] * 3), reaper)
            status = running.exit_status(FAKE_SECONDS)
    except (HarnessError, OSError) as error:
        return str(error)
    return "" if status == 0 else f"{sys.executable} cannot run in a run's own environment"


def _isolation() -> Check:
    obstacle = why_no_isolation()
    return Check("a network namespace for a local client", not obstacle, obstacle or "")


def _bootstrap() -> Check:
    obstacle = debian.why_no_bootstrap()
    remedy = f"{obstacle}; or load a Debian 13 image and tag it debian:trixie-slim"
    return Check("the base image can be built from Debian's packages", not obstacle, remedy)


def _show_backend(backend: Backend) -> bool:
    if backend.file.checks is None:
        return True
    remedies = importlib.import_module(backend.file.checks).missing()
    lacks = [Check(backend.name, False, remedy) for remedy in remedies]
    return _show(f"The process runtime: {backend.name}", lacks or [Check(backend.name, True, "")])


def _show(heading: str, checks: Iterable[Check]) -> bool:
    done = list(checks)
    if done:
        say(heading)
    for check in done:
        say(f"  ok       {check.subject}" if check.ok else f"  MISSING  {check.subject}")
        if not check.ok:
            say(f"           {check.remedy}")
    return all(check.ok for check in done)
