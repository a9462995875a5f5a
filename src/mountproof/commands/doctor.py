"""`mountproof doctor`: what this machine lacks, and what to do about it."""

import importlib
import os
import tempfile
from collections.abc import Iterable, Iterator

from mountproof.backend import Backend, all_shipped
from mountproof.console import say
from mountproof.exit_status import ExitStatus
from mountproof.runtime import debian
from mountproof.runtime.engine import why_no_containers
from mountproof.runtime.stage import MAX_TMPDIR_BYTES
from mountproof.suite import Check, all_suites


def run() -> int:
    """The status says whether the default run can work, in the runtime that `auto` would choose."""
    basics = _show("Both runtimes", _basics())
    obstacle = why_no_containers()
    remedy = f"{obstacle}; install or start Docker and join its group, or use --runtime process"
    _show("The container runtime", [Check("a local Docker engine", not obstacle, remedy)])
    if obstacle is None:
        _show("Without an image registry", [_bootstrap()])
    for suite in all_suites():
        _show(f"The process runtime: {suite.name}", suite.local_checks())
    local = {backend.name: _show_backend(backend) for backend in all_shipped()}
    # Only the references count: a suite's checks include tools that they do not use, such as Wine.
    ready = basics and (obstacle is None or all(local[suite.reference] for suite in all_suites()))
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
    yield Check(
        f"{scratch} is a short enough path for sockets",
        len(os.fsencode(scratch)) <= MAX_TMPDIR_BYTES,
        f"set TMPDIR to a path of at most {MAX_TMPDIR_BYTES} bytes",
    )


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
