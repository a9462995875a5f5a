"""The container engine, and whether it can be used."""

import os
import sys
from functools import cache
from typing import TYPE_CHECKING

from mountproof.base.errors import HarnessError
from mountproof.config.program import Runtime

if TYPE_CHECKING:
    from testcontainers.core.docker_client import DockerClient


@cache
def engine() -> "DockerClient":
    # Imported late: it takes longer than a whole scenario under the process runtime.
    from testcontainers.core.docker_client import DockerClient

    return DockerClient(timeout=600)


def why_no_containers() -> str | None:
    """We share directories and sockets with containers, so the engine must share our kernel."""
    address = os.environ.get("DOCKER_HOST") or "unix://"
    if not address.startswith("unix://"):
        return "DOCKER_HOST names an engine that is not local"
    from docker.errors import DockerException

    try:
        facts = engine().client.info()
    except (DockerException, OSError) as error:
        denied = "Permission denied" in str(error)
        return "this user may not use the Docker engine" if denied else "no Docker engine answers"
    if facts["OSType"] != "linux" or facts["KernelVersion"] != os.uname().release:
        return "the Docker engine runs on another kernel"
    if facts["Name"] != os.uname().nodename:
        return "the Docker engine runs outside this container, and cannot see its files"
    return None


def choose_runtime(wanted: str) -> tuple[Runtime, str]:
    """The runtime, and why."""
    if sys.platform != "linux":
        raise HarnessError("mountproof runs on Linux only")
    if wanted == "process":
        return "process", "as asked"
    obstacle = why_no_containers()
    if obstacle is None:
        return "container", "as asked" if wanted == "container" else "a local Docker engine answers"
    if wanted == "container":
        raise HarnessError(f"cannot use containers: {obstacle}; try --runtime process")
    return "process", obstacle
