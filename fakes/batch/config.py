"""The Batch world file."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from mountproof.fakes.core.faults import Fault
from mountproof.fakes.core.files import check_files_can_coexist
from mountproof.fakes.core.stand_in import StandIn
from mountproof.fakes.core.world import Settings, WorldConfig

MAX_DISK_GB = 65_536
MAX_SECRET_BYTES = 65_536
MAX_SECONDS = 14 * 24 * 3600
RPCS = (
    *("CreateJob", "GetJob", "ListJobs", "CancelJob", "DeleteJob", "GetTask", "ListTasks"),
    *("GetOperation", "ListOperations", "CancelOperation", "DeleteOperation"),
    *("GetLocation", "ListLocations", "ListLogEntries"),
)
FAULT_KINDS = {
    **dict.fromkeys(RPCS, ("fail", "lost-reply", "hold", "hang", "malformed")),
    "queue": ("hold",),
    "provision": ("hold", "fail"),
    "mount": ("fail",),
    "task": ("hold", "fail"),
    "cancel": ("hold",),
    "delete": ("hold",),
}


def check_fault(fault: Fault) -> Fault:
    fault.check_names(FAULT_KINDS, when=("job", "task"))
    if fault.code is not None and fault.call in RPCS and not 1 <= fault.code <= 16:
        raise ValueError(f"code {fault.code} is not a gRPC error code, which is 1 to 16")
    if fault.code is not None and not 0 < fault.code < 2**31:
        raise ValueError(f"code {fault.code} is not the exit code of a failure")
    return fault


def is_plain_path(path: str) -> bool:
    """Whether a relative path names something below its starting point, in just one way."""
    parts = path.encode(errors="replace").split(b"/")
    plain = all(part not in (b"", b".", b"..") and len(part) <= 255 for part in parts)
    return plain and "\0" not in path and len(path) <= 1024


def _check_paths(files: dict[str, str]) -> dict[str, str]:
    for path in files:
        if not is_plain_path(path):
            raise ValueError(f"{path!r} is not a relative path such as 'bin/tool'")
    check_files_can_coexist(files)
    return files


def _check_export_name(name: str) -> str:
    server, colon, path = name.partition(":/")
    if not (server and colon and (not path or is_plain_path(path))):
        raise ValueError(f"{name!r} is not a server and a path, such as '10.0.0.2:/share'")
    return name


def _check_secret_value(value: str) -> str:
    if "\0" in value or len(value.encode(errors="replace")) > MAX_SECRET_BYTES:
        raise ValueError(f"a secret has at most {MAX_SECRET_BYTES} bytes, and no NUL")
    return value


Files = Annotated[dict[str, str], AfterValidator(_check_paths)]
Name = Annotated[str, Field(pattern=r"^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$")]
BucketName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,221}$")]
ExportName = Annotated[str, AfterValidator(_check_export_name)]
SecretName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,255}$")]
SecretValue = Annotated[str, AfterValidator(_check_secret_value)]
Zone = Annotated[str, Field(pattern=r"^[a-z]+-[a-z]+[0-9]+-[a-z]$")]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]


class Content(Settings):
    """What a snapshot, an image or a disk holds."""

    files: Files = Field(default_factory=dict)
    unflushed: Files = Field(default_factory=dict)
    """Files that had reached only the ext4 journal when the copy was taken."""
    size_gb: int = Field(default=10, ge=1, le=MAX_DISK_GB)
    formatted: bool = True

    @model_validator(mode="after")
    def _fits_one_file_system(self) -> "Content":
        if _check_paths(self.files | self.unflushed) and not self.formatted:
            raise ValueError("a disk that is not formatted cannot hold files")
        return self


class ExistingDisk(Content):
    zone: str | None = None
    replica_zones: list[Zone] | None = Field(default=None, min_length=2, max_length=2)
    """The two zones of a regional disk."""

    @model_validator(mode="after")
    def _is_in_one_place(self) -> "ExistingDisk":
        if self.replica_zones:
            first, second = self.replica_zones
            if self.zone or first == second or first[:-1] != second[:-1]:
                raise ValueError("a regional disk has two zones of one region, and no `zone`")
        return self


class TemplateDisk(Settings):
    type: str | None = None
    size_gb: int | None = Field(default=None, ge=1, le=MAX_DISK_GB)
    image: str | None = None
    snapshot: str | None = None
    existing: str | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> "TemplateDisk":
        if sum(source is not None for source in (self.image, self.snapshot, self.existing)) > 1:
            raise ValueError("a disk has at most one of `image`, `snapshot` and `existing`")
        return self


class Template(Settings):
    machine_type: str = "n1-standard-1"
    spot: bool = False
    service_account: str | None = None
    disks: dict[str, TemplateDisk] = Field(default_factory=dict)
    """By device name."""


class MachineSize(Settings):
    cpus: PositiveInt
    memory_mib: PositiveInt
    built_in_ssd_gb: int = Field(default=0, ge=0, multiple_of=375)


class BucketConfig(Settings):
    files: Files = Field(default_factory=dict)
    requester_pays: bool = False


class ExportConfig(Settings):
    files: Files = Field(default_factory=dict)
    read_only: bool = False


class Secret(Settings):
    versions: list[SecretValue] = Field(min_length=1, repr=False)
    """Oldest first."""
    accessors: list[str] | None = None
    """The service accounts that may read it. By default any may."""


class Outcome(Settings):
    """What a runnable that is not executed does instead."""

    exit_code: int = Field(default=0, ge=0, lt=2**31)
    output: str = ""
    seconds: Seconds = 0
    match: str = ""
    """Text that the runnable's image, command, script or variables must contain."""
    times: NonNegativeInt | None = None
    scripts: bool = False
    """Whether it also stands in for script runnables."""


class BatchConfig(WorldConfig):
    model_config = ConfigDict(hide_input_in_errors=True)  # It may be a secret.

    project: Name = "demo"
    location: str = Field(default="us-central1", pattern=r"^[a-z]+-[a-z]+[0-9]+$")
    snapshot_access: bool = True
    queue_seconds: Seconds = 0
    provision_seconds: Seconds = 0
    snapshots: dict[Name, Content] = Field(default_factory=dict)
    images: dict[Name, Content] = Field(default_factory=dict)
    disks: dict[Name, ExistingDisk] = Field(default_factory=dict)
    templates: dict[Name, Template] = Field(default_factory=dict)
    machine_types: dict[Name, MachineSize] = Field(default_factory=dict)
    """Those that our table lacks."""
    buckets: dict[BucketName, BucketConfig] = Field(default_factory=dict)
    nfs: dict[ExportName, ExportConfig] = Field(default_factory=dict)
    secrets: dict[SecretName, Secret] = Field(default_factory=dict)
    containers: Literal["scripted", "run"] = "scripted"
    container_images: dict[str, StandIn] = Field(default_factory=dict)
    """The entries of `images` that are not disk images."""
    outcomes: list[Outcome] = Field(default_factory=list)
    faults: list[Annotated[Fault, AfterValidator(check_fault)]] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _tell_images_apart(cls, table: Any) -> Any:
        if not isinstance(table, dict) or not isinstance(images := table.get("images"), dict):
            return table
        stand_ins = {name: it for name, it in images.items() if _is_stand_in(it)}
        disks = {name: it for name, it in images.items() if name not in stand_ins}
        return table | {"images": disks, "container_images": stand_ins} if stand_ins else table


def _is_stand_in(entry: object) -> bool:
    keys = entry.keys() if isinstance(entry, dict) else ()
    return isinstance(entry, str) or any(key in StandIn.model_fields for key in keys)
