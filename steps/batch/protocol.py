"""What the `batch` suite adds to the driver protocol: a fuller job, and where to send it."""

from enum import StrEnum

from pydantic import Field, NonNegativeInt, PositiveInt

from mountproof.catalog import protocol
from mountproof.catalog.protocol import Method, Parameters, Started, Submitted


class Kind(StrEnum):
    BLANK = "blank"
    LOCAL_SSD = "local-ssd"
    IMAGE = "image"
    SNAPSHOT = "snapshot"
    EXISTING = "existing"
    BUCKET = "bucket"


class Storage(Parameters):
    variable: str
    """The environment variable in which the script expects the mount path, which you choose."""
    kind: Kind
    """`existing` is a persistent disk; every other kind but `bucket` is a new disk."""
    source: str | None = None
    """A bucket's name, or a resource name such as `projects/P/global/snapshots/NAME`."""
    size_gb: PositiveInt | None = None
    """The least that a new disk must hold."""
    type: str | None = None
    """A disk type, such as `pd-ssd`."""
    read_only: bool | None = None
    """Absent when either will do."""
    mount_options: list[str] = Field(default_factory=list)
    """Further options for `mount`, such as `noload`."""
    billing_project: str | None = None
    """Who pays for reading a requester-pays bucket."""


class Submit(protocol.Submit):
    tasks: PositiveInt = 1
    """How many copies of the script to run."""
    storage: list[Storage] = Field(default_factory=list)
    machine_type: str | None = None
    time_limit_seconds: PositiveInt | None = None
    """For each task."""
    spot: bool = False
    """Whether to run on VMs that may be preempted."""
    retries: NonNegativeInt = 0
    """How often to run a task again after any failure."""
    preemption_retries: NonNegativeInt = 0
    """How often to run a task again after preemption, and after nothing else."""


class Settings(Parameters):
    project: str
    location: str
    """A region."""
    bucket: str
    """An empty bucket for the backend's own files and logs."""


class Start(protocol.Start):
    settings: Settings


START = Method("start", Start, Started, "Prepare to send jobs to a project and location.")
SUBMIT = Method(
    "submit",
    Submit,
    Submitted,
    "Submit a job without waiting for it, or reject one that the backend has no way to ask for.",
)
METHODS = (START, SUBMIT, protocol.STATUS, protocol.CANCEL, protocol.STOP)
