"""What the `batch` suite adds to the driver protocol: a fuller job, and where to send it."""

from enum import StrEnum

from pydantic import Field, NonNegativeInt, PositiveInt

from mountproof.catalog import protocol
from mountproof.catalog.protocol import AboutJob, Method, Parameters, Result, Started, Submitted


class Kind(StrEnum):
    BLANK = "blank"
    LOCAL_SSD = "local-ssd"
    IMAGE = "image"
    SNAPSHOT = "snapshot"
    EXISTING = "existing"
    BUCKET = "bucket"
    TEMPLATE = "template"


KINDS_WITHOUT_TEMPLATE = tuple(kind for kind in Kind if kind is not Kind.TEMPLATE)
"""Those that every driver knows."""


class Storage(Parameters):
    variable: str
    """The environment variable in which the script expects the mount path, which you choose."""
    kind: Kind
    """`existing` is a persistent disk, and `template` a disk that the job's template attaches.
    Every other kind but `bucket` is a new disk.
    """
    source: str | None = None
    """A bucket's name, a resource name such as `projects/P/global/snapshots/NAME`, or the device
    name of a template's disk.
    """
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


class File(Parameters):
    variable: str
    """The environment variable in which the script expects the local path, which you choose."""
    url: str
    """`gs://BUCKET/NAME`, not percent-encoded. A folder's has no slash at its end."""
    recursive: bool = False
    """Whether it is a folder, with all that is below it."""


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
    inputs: list[File] | None = None
    """What the script reads. Only with the capability `files`."""
    outputs: list[File] | None = None
    """What the script writes. Only with the capability `files`."""
    template: str | None = None
    """The name of a global instance template. Only with the capability `templates`."""


class Status(protocol.Status):
    outputs: dict[str, str] = Field(default_factory=dict)
    """For a backend that chooses where outputs go: the URL that it gives its user, by variable."""


class Logs(Result):
    urls: list[str] = Field(default_factory=list)
    """Objects or folders, as `gs://BUCKET/NAME`, where the backend tells its user to look."""
    cloud_logging: bool = False
    """Whether it tells its user to look in Cloud Logging."""
    text: str = ""
    """What it has fetched for its user: printed, or put into a local file."""


class Settings(Parameters):
    project: str
    location: str
    """A region."""
    bucket: str
    """An empty bucket for the backend's own files and logs."""
    durable: bool | None = None
    """True if `kill` will be called. Only with the capability `restart`."""


class Start(protocol.Start):
    settings: Settings


START = Method("start", Start, Started, "Prepare to send jobs to a project and location.")
SUBMIT = Method(
    "submit",
    Submit,
    Submitted,
    "Submit a job without waiting for it, or reject one that the backend has no way to ask for.",
)
STATUS = Method("status", AboutJob, Status, protocol.STATUS.summary)
LOGS = Method(
    "logs",
    AboutJob,
    Logs,
    "Say where a user finds what an ended job's script printed. Only with the capability `logs`.",
)
KILL = Method(
    "kill",
    Parameters,
    Result,
    "End the backend's processes, but not its jobs. Only with the capability `restart`.",
)
RESUME = Method(
    "resume",
    Parameters,
    Result,
    "Start the backend again after `kill`, as a user would to carry on with the same jobs.",
)
METHODS = (START, SUBMIT, STATUS, protocol.CANCEL, LOGS, KILL, RESUME, protocol.STOP)
