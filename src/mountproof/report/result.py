"""What running one scenario showed."""

from enum import StrEnum

from pydantic import BaseModel

SCRIPTED_REMEDY = "name the image's programs in [images], or see docs/fakes/containers.md"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    NOT_RUN = "not-run"
    NOT_APPLICABLE = "not-applicable"


class Moment(BaseModel):
    seconds: float
    what: str
    result: str


class Result(BaseModel):
    """All text in it is printable, and free of secrets."""

    outcome: Outcome
    seconds: float = 0
    steps_passed: list[float] = []
    """When each step that passed ended."""
    expected: str = ""
    observed: str = ""
    laws: list[str] = []
    """The ids of the laws that were broken. `expected` and `observed` are about the first."""
    reason: str = ""
    """Why it is `not-applicable`."""
    cause: str = ""
    """Of an `error`."""
    version: str | None = None
    interface: str | None = None
    scripted: bool = False
    scripted_because: str = ""
    drawn: list[str] = []
    """The values that came from the seed."""
    stops_reached: list[bool] = []
    """For each step that only waits for a job to get to a phase, whether it did."""
    timeline: list[Moment] = []
    files: dict[str, str] = {}

    @property
    def message(self) -> str:
        if self.outcome is Outcome.FAILED:
            law = f"law {', '.join(self.laws)}: " if self.laws else ""
            return f"{law}expected {self.expected}; observed {self.observed}"
        return self.cause
