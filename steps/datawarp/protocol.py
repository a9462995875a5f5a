"""The driver methods of the datawarp suite."""

from typing import Literal

from pydantic import Field

from mountproof.catalog import protocol
from mountproof.catalog.protocol import AboutJob, Method, Parameters, Result, Started, Submitted


class Timeouts(Parameters):
    """Whole seconds for one call of `dw_wlm_cli`. One that is absent should be generous."""

    validation: int | None = Field(default=None, alias="validate")
    """For `job_process` and `paths`."""
    stage_in: int | None = None
    stage_out: int | None = None
    other: int | None = None

    model_config = Parameters.model_config | {"serialize_by_alias": True}


class Settings(Parameters):
    users: list[str] = Field(default=["alice"])
    """Roles. Each is a different user of the backend; if there are two, neither is an operator."""
    default_pool: str = "wlm_pool"
    persistent: Literal["everyone", "operators"] = "everyone"
    """Who may create and destroy reservations."""
    allow_users: list[str] | None = None
    """If present, only these roles may use buffers."""
    deny_users: list[str] = Field(default=[])
    private_data: bool = False
    """Whether users are shown only their own buffers."""
    teardown_after_failure: bool = False
    """Whether a buffer is given up, not kept, when its staging fails."""
    timeouts: Timeouts = Field(default_factory=Timeouts)
    nodes: int | None = None
    """How many nodes the cluster has (capabilities several_nodes and components)."""
    standby: bool | None = None
    """Whether there is a second controller (capability failover)."""


class Start(protocol.Start):
    settings: Settings


class Reconfigure(Parameters):
    settings: Settings
    """All of them, with the same users."""


class Submit(protocol.Submit):
    user: str = "alice"
    after: str | None = None
    """A job whose stage-out must end before this one starts to stage in."""
    tasks: int | None = None
    """Makes it an array of this many tasks, numbered from 0 (capability arrays)."""
    components: list[str] | None = None
    """The leading comments of each further component of the job (capability components)."""
    buffer: dict[str, str] | None = None
    """The options of a `jobdw` line, given outside the script (capability buffer_option)."""
    interactive: bool | None = None
    """Run the script as a command of a client that waits (capability interactive)."""
    nodes: int | None = None
    """How many nodes it takes (capability several_nodes)."""
    mail: bool | None = None
    """Ask for every kind of mail about the job (capability mail)."""


class Site(Result):
    uids: dict[str, int]
    """The uid that the backend gives DataWarp for each role. No account need have it."""
    gids: dict[str, int] = Field(default={})
    """The group of each role's jobs. A group that DataWarp is given is checked against it."""
    nodes: list[str] = Field(default=[])
    """The cluster's nodes, as node files name them. Node files are checked against it."""
    gb: Literal["decimal", "binary"] = "decimal"
    """What the backend means by GB in the capacities that it passes to `dw_wlm_cli`."""
    names: dict[str, str] = Field(default={})
    """What `%u` stands for, for each role whose name it is not (capability placeholders)."""
    task_variable: str = Field(default="TASK", pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """Where a script finds the number of its task (capability arrays)."""


class Parts(Result):
    jobs: list[str]
    """In order. `status` and `cancel` take each."""


class Mail(Result):
    staged_out: int
    """How many messages so far have said that the job's stage-out is complete."""


class Usage(Result):
    buffers: dict[str, int]
    """The bytes of each reservation, by its name, and of each job's buffer, by the job."""
    used: dict[str, int]
    """The bytes that are taken in each pool."""


class AsUser(Parameters):
    user: str


class Shown(Result):
    text: str


START = Method("start", Start, Started, protocol.START.summary)
SUBMIT = Method("submit", Submit, Submitted, protocol.SUBMIT.summary)
SITE = Method("site", Parameters, Site, "Describe the instance that has just started.")
HURRY = Method(
    "hurry",
    AboutJob,
    Result,
    "Cancel a job, and skip or interrupt its stage-out (capability hurry; not in core).",
)
RELEASE = Method(
    "release",
    AboutJob,
    Result,
    "Release a held job, as an operator would (capability holds; not in core).",
)
REQUEUE = Method(
    "requeue",
    AboutJob,
    Result,
    "End a running job and queue it again (capability requeue; not in core).",
)
RESTART = Method(
    "restart",
    Parameters,
    Started,
    "Stop the controller in good order and start it from its saved state, while running jobs go on "
    "(profile resilience).",
)
BUFFERS = Method(
    "buffers",
    AsUser,
    Shown,
    "Report what a user is shown about buffers (capability private_data; not in core).",
)
PARTS = Method(
    "parts",
    AboutJob,
    Parts,
    "Name the tasks of an array, or the components of a job (capabilities arrays and components).",
)
RECONFIGURE = Method(
    "reconfigure",
    Reconfigure,
    Started,
    "Have the running controller take new settings (capability reconfigure).",
)
FAIL_OVER = Method(
    "fail_over",
    Parameters,
    Started,
    "Have the other of two controllers take over, while running jobs go on (capability failover).",
)
MAIL = Method("mail", AboutJob, Mail, "Count the mail that was sent about a job (capability mail).")
USAGE = Method(
    "usage",
    Parameters,
    Usage,
    "Report the sizes that an operator is shown (capability usage).",
)

METHODS = (
    *(START, SITE, SUBMIT, protocol.STATUS, protocol.CANCEL),
    *(HURRY, RELEASE, REQUEUE, RESTART, BUFFERS),
    *(PARTS, RECONFIGURE, FAIL_OVER, MAIL, USAGE, protocol.STOP),
)
