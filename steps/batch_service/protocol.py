"""The driver methods of the `batch-service` suite."""

from ipaddress import ip_address
from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl

from mountproof.catalog.protocol import STOP, Method, Parameters, Result, Start, Started

LOCATION = "us-central1"
ZONE = f"{LOCATION}-a"


def _on_loopback(url: HttpUrl) -> HttpUrl:
    """The scenarios create and delete jobs, so they must never reach a service in real use."""
    host = (url.host or "").strip("[]")
    try:
        is_local = host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        raise ValueError(f"{host} is not a loopback address, and the steps call no other")
    if url.path != "/" or url.query or url.fragment or url.username or url.password:
        raise ValueError("give a scheme, a host and a port, and nothing else")
    return url


LoopbackUrl = Annotated[HttpUrl, AfterValidator(_on_loopback)]


class Settings(Parameters):
    location: str = LOCATION
    """The region in which the steps create jobs."""


class StartService(Start):
    settings: Settings
    """`location`: the region that the service must serve."""


class Credentials(Result):
    token: str
    """A bearer token that may create, read, cancel and delete jobs. Reports never show it."""


class Endpoints(Result):
    grpc: LoopbackUrl
    """Where gRPC is served, such as http://127.0.0.1:8001. With https, it is over TLS."""
    rest: LoopbackUrl
    """Where REST is served, without the /v1."""
    project: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._:-]*$")
    """The id of the project in which the steps create jobs."""
    ca_certificate: str | None = None
    """For https: the PEM text of the authority that signed the service's certificate."""


class CreateSource(Parameters):
    name: str
    """A Compute Engine resource name, not used before."""
    size_gb: int
    """The size of the disk. It holds one ext4 file system and no partition table."""
    files: dict[str, str]
    """The text of each file on it, by relative path."""


class CreateDisk(CreateSource):
    zone: str
    """Where the disk is."""


class Source(Result):
    url: str = Field(min_length=1)
    """What names it in a job, such as projects/PROJECT/global/snapshots/NAME."""


START = Method("start", StartService, Started, "Start a private instance of the service.")
CREDENTIALS = Method("credentials", Parameters, Credentials, "Say how the steps authenticate.")
ENDPOINTS = Method("endpoints", Parameters, Endpoints, "Say where on loopback the service is.")
CREATE_IMAGE = Method(
    "create_image", CreateSource, Source, "Make an image (profiles disks and snapshots)."
)
CREATE_DISK = Method(
    "create_disk", CreateDisk, Source, "Make a detached persistent disk (profile disks)."
)
CREATE_SNAPSHOT = Method(
    "create_snapshot", CreateSource, Source, "Make a snapshot (profile snapshots)."
)

METHODS = (START, CREDENTIALS, ENDPOINTS, CREATE_IMAGE, CREATE_DISK, CREATE_SNAPSHOT, STOP)
