"""certificate.json. Stored ones must stay readable: add optional fields, and change none."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any, Final, Literal

from pydantic import BaseModel, ConfigDict

from mountproof.base.package import digest
from mountproof.report.result import Outcome

FORMAT: Final = 2
STATEMENT = (
    "Self-attested: made by whoever ran mountproof, against its fakes and not the real service. "
    "Its digests show accidents and careless edits; they are no signature."
)


class Verdict(StrEnum):
    CERTIFIED = "certified"
    FAILED = "failed"
    INCOMPLETE = "incomplete"
    NOT_CLAIMED = "not-claimed"
    NOT_APPLICABLE = "not-applicable"


class Part(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class Subject(Part):
    name: str
    version: str | None
    """As the driver reported it."""
    self_test: bool
    """True for mountproof's own references and examples."""


class Scenario(Part):
    name: str
    requirement: str
    profile: str
    outcome: Outcome
    seconds: float
    advisory: bool
    """Reported, but outside every verdict."""
    scripted: bool
    """The fake drew a task's outcome, because it could not run the task."""
    known_failure: str | None
    """The reason that backend.toml gives."""
    message: str | None
    """Why it failed, ended in an error or is not applicable."""
    laws: list[str] = []
    """The laws that it broke. Since format 2."""
    lacks: list[str] = []
    """The capabilities that it needs, and that the backend does not have. Since format 2."""
    evidence: str | None
    """A folder, relative to the certificate."""


class Digests(Part):
    scenarios: str
    """Of the suite's feature files."""
    own_scenarios: str | None = None
    """Of the vendor's own feature files. Since format 2."""
    configuration: str
    """Of backend.toml."""
    image: str | None
    """The id of the backend's image."""
    fakes_image: str | None
    evidence: dict[str, str]
    """Of each file, by its path relative to the certificate."""


class Certificate(Part):
    format: Literal[1, 2]
    statement: str
    mountproof: str
    """The version that made it."""
    date: datetime
    suite: str
    runtime: Literal["container", "process"]
    isolated: bool = False
    """Whether the backend's network held nothing but the fake. Since format 2."""
    interface: str | None
    """How the backend met the fake, where there are several ways: Win32 or JSON."""
    backend: Subject
    profiles: dict[str, Verdict]
    remarks: dict[str, list[str]] = {}
    """What each profile's verdict does not cover, such as scripted results. Since format 2."""
    capabilities: dict[str, bool] = {}
    """Each of the suite's, and whether the backend has it. Since format 2."""
    switched_off: list[str] = []
    """The capabilities that are on by default, and off here. Since format 2."""
    problems: list[str]
    """What kept the run as a whole from finishing."""
    seed: int
    timeout_scale: float
    command: str
    """Repeats the run."""
    scenarios: list[Scenario]
    """Every scenario of the suite, whether it ran or not."""
    digests: Digests
    seal: str
    """The digest of all other members, as compact ASCII JSON with sorted keys."""

    def standing(self, profile: str) -> str:
        """A verdict as people are shown it: "certified, without reservations"."""
        return ", ".join([self.profiles[profile], *remarks_on(profile, self.scenarios)])


def seal_of(document: Mapping[str, Any]) -> str:
    """From the document as stored, so that fields which a reader does not know are covered."""
    sealed = {name: value for name, value in document.items() if name != "seal"}
    return digest(json.dumps(sealed, sort_keys=True, separators=(",", ":")).encode())


def verdict_of(profile: str, scenarios: Iterable[Scenario], finished: bool) -> Verdict:
    outcomes = {each.outcome for each in scenarios if each.profile == profile and not each.advisory}
    if Outcome.FAILED in outcomes:
        return Verdict.FAILED
    if not (finished and outcomes and outcomes <= {Outcome.PASSED, Outcome.NOT_APPLICABLE}):
        return Verdict.INCOMPLETE
    return Verdict.CERTIFIED if Outcome.PASSED in outcomes else Verdict.NOT_APPLICABLE


def remarks_on(profile: str, scenarios: Iterable[Scenario]) -> list[str]:
    own = [each for each in scenarios if each.profile == profile]
    skipped = [it for it in own if it.outcome is Outcome.NOT_APPLICABLE and not it.advisory]
    lacking = sorted({name for each in skipped for name in each.lacks})
    named = ", ".join([*lacking[:-2], " and ".join(lacking[-2:])])
    remarks = [f"without {named}"] if lacking else []
    counts = {
        "not applicable": sum(not each.lacks for each in skipped),
        "scripted": sum(each.scripted for each in own),
    }
    return remarks + [f"{n} scenario{'s' * (n > 1)} {what}" for what, n in counts.items() if n]
