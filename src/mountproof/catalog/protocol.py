"""The messages of the driver protocol that all suites share."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

VERSION = 1


class Parameters(BaseModel):
    """What we send. Attribute docstrings become descriptions in the published schema."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)


class Result(BaseModel):
    """What a driver answers. Members that we do not know are ignored."""

    model_config = ConfigDict(
        use_attribute_docstrings=True, coerce_numbers_to_str=True, defer_build=True
    )

    down: str | None = None
    """Instead of all else: the backend has died, and this is how. It fails the scenario."""


Answer_co = TypeVar("Answer_co", bound=Result, covariant=True)


@dataclass(frozen=True)
class Method(Generic[Answer_co]):
    name: str
    parameters: type[Parameters]
    result: type[Answer_co]
    summary: str
    """What the driver must do, in a sentence. `init` puts it into the skeleton."""


class State(StrEnum):
    ACTIVE = "active"
    HELD = "held"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Start(Parameters):
    protocol: int = VERSION
    workspace: str
    """A private directory, with the same path for the steps, the fake and the backend."""
    options: dict[str, Any]
    """The `[options]` table of backend.toml."""
    settings: Any
    """How the scenario wants the backend configured."""


class Started(Result):
    ready: bool
    """False is the backend's own refusal to start, and can fail a scenario."""
    version: str | None = None
    """The backend's version, for the certificate."""
    reason: str | None = None
    """Why the backend is not ready, in its own words."""

    def __str__(self) -> str:
        return "ready" if self.ready else f"not ready: {self.reason}"


class Submit(Parameters):
    script: str


class Submitted(Result):
    job: str | None = Field(default=None, min_length=1)
    """The backend's name for the job."""
    rejected: str | None = None
    """Instead of `job`: why the backend refused it."""

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if (self.job is None) == (self.rejected is None):
            raise ValueError('exactly one of "job" and "rejected" is needed')
        return self


class AboutJob(Parameters):
    job: str


class Status(Result):
    state: State
    """active, held, succeeded, failed or cancelled. Queued, running and staging are active."""
    reason: str | None = None
    """What the backend shows its user about the state."""
    native: str | None = None
    """The backend's own name for the state."""

    def __str__(self) -> str:
        native = f" ({self.native})" if self.native else ""
        reason = f": {self.reason}" if self.reason and self.reason != self.native else ""
        return f"{self.state}{native}{reason}"


START = Method("start", Start, Started, "Start a private instance of the backend.")
SUBMIT = Method("submit", Submit, Submitted, "Submit a job, without waiting for it.")
STATUS = Method("status", AboutJob, Status, "Report what the backend says about a job now.")
CANCEL = Method("cancel", AboutJob, Result, "Cancel a job as its user would.")
STOP = Method("stop", Parameters, Result, "Shut the backend down.")
JOB_METHODS: tuple[Method[Any], ...] = (START, SUBMIT, STATUS, CANCEL, STOP)
