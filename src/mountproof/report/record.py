"""The one record of a backend's run, from which every report is rendered."""

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mountproof import __version__
from mountproof.base.package import digest
from mountproof.base.text import one_line, printable
from mountproof.catalog import releases
from mountproof.catalog.backend import Backend
from mountproof.catalog.requirements import Case, argument_of, features_digest
from mountproof.config.program import Runtime
from mountproof.report import certificate
from mountproof.report.certificate import Certificate, Digests, Scenario, Subject, Verdict
from mountproof.report.gate import Gate
from mountproof.report.result import SCRIPTED_REMEDY, Outcome, Result

NOUNS = ("known failure", Outcome.ERROR)
MAX_CAUSES_SHOWN = 5
NOT_RUN = Result(outcome=Outcome.NOT_RUN)


class StepResult(NamedTuple):
    keyword: str
    text: str
    line: int
    argument: str
    """Its doc string or table."""
    outcome: Outcome
    seconds: float


class StaleEntry(NamedTuple):
    message: str
    is_certain: bool


@dataclass(frozen=True)
class Row:
    """A case with its result."""

    case: Case
    result: Result
    known_failure: str | None
    claimed: bool
    lacks: list[str]

    @property
    def label(self) -> str:
        if self.result.outcome is Outcome.FAILED and self.case.advisory:
            return "advisory failure"
        if self.result.outcome is Outcome.FAILED and self.known_failure:
            return "known failure"
        return self.result.outcome

    @property
    def gates(self) -> bool:
        """Whether its outcome counts for the gate."""
        return not self.case.advisory and self.label != "known failure"

    @property
    def why_not_run(self) -> str:
        if self.claimed:
            return "the run was narrowed, or ended early"
        return f"the backend does not claim the profile {self.case.requirement.profile}"

    @property
    def evidence(self) -> str | None:
        return None if self.result is NOT_RUN else f"evidence/{self.case.id}"

    @property
    def steps(self) -> Iterator[StepResult]:
        ends = self.result.steps_passed
        for at, step in enumerate(self.case.steps):
            outcome, seconds = Outcome.NOT_RUN, 0.0
            if at <= len(ends):
                outcome = Outcome.PASSED if at < len(ends) else self.result.outcome
                end = ends[at] if at < len(ends) else self.result.seconds
                seconds = max(end - (ends[at - 1] if at else 0), 0)
            argument = argument_of(step)
            yield StepResult(step.keyword, step.name, step.line_number, argument, outcome, seconds)


@dataclass
class Record:
    backend: Backend
    cases: dict[str, Case]
    directory: Path
    runtime: Runtime
    date: datetime
    seed: int
    timeout_scale: float
    naming: list[str]
    """The options that name the backend and its own scenarios."""
    command: str
    problems: list[str]
    isolated: bool = False
    image: str | None = None
    fakes_image: str | None = None
    results: dict[str, Result] = field(default_factory=dict)

    def row(self, case_id: str) -> Row:
        case = self.cases[case_id]
        result = self.results.get(case_id, NOT_RUN)
        excuse = self.backend.known_failure(case, result.laws)
        claimed = case.requirement.profile in self.backend.profiles
        return Row(case, result, excuse and one_line(excuse), claimed, self.backend.lacks(case))

    @property
    def rows(self) -> list[Row]:
        return [self.row(case_id) for case_id in self.cases]

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.backend.name, self.version)))

    @property
    def version(self) -> str | None:
        return next((result.version for result in self.results.values() if result.version), None)

    @property
    def exposure(self) -> str | None:
        """What to tell the user of a backend that could reach the real service."""
        if self.isolated or not self.backend.suite.real_service:
            return None
        remedy = "see `mountproof doctor`" if self.backend.file.isolate else "set isolate = true"
        return f"{self.backend.suite.exposure}; {remedy}"

    @property
    def verdicts(self) -> dict[str, Verdict]:
        scenarios = [_scenario(row) for row in self.rows]
        return {
            profile: certificate.verdict_of(profile, scenarios, finished=not self.problems)
            if profile in self.backend.profiles
            else Verdict.NOT_CLAIMED
            for profile in self.backend.all_profiles
        }

    @property
    def remarks(self) -> dict[str, list[str]]:
        scenarios = [_scenario(row) for row in self.rows]
        profiles = self.backend.all_profiles
        return {profile: certificate.remarks_on(profile, scenarios) for profile in profiles}

    @property
    def gate(self) -> Gate:
        outcomes = Counter(row.result.outcome for row in self.rows if row.gates)
        errors = outcomes[Outcome.ERROR] + len(self.problems)
        stale = list(self._stale_entries())
        certain = [entry.message for entry in stale if entry.is_certain]
        doubtful = [entry.message for entry in stale if not entry.is_certain]
        warnings = [*doubtful, *self._scripted_causes(), *filter(None, [self.exposure])]
        return Gate(errors, outcomes[Outcome.FAILED], certain, warnings)

    def tally(self, profile: str) -> str:
        rows = [row for row in self.rows if row.case.requirement.profile == profile and row.claimed]
        labels = Counter(row.label for row in rows if not row.case.advisory)
        counts = [
            f"{count} {label}{'s' * (count > 1 and label in NOUNS)}"
            for label, count in labels.most_common()
        ]
        advice = [row.result.outcome for row in rows if row.case.advisory and row.evidence]
        if advice := [it for it in advice if it is not Outcome.NOT_APPLICABLE]:
            counts.append(f"advisory: {advice.count(Outcome.PASSED)} of {len(advice)} passed")
        return ", ".join(counts)

    def missing_known_failures(self) -> list[str]:
        """The keys that would excuse this run's new failures, and nothing that passed."""
        keys = []
        for row in self.rows:
            if row.label != Outcome.FAILED:
                continue
            requirement = row.case.requirement
            siblings = [self.row(case.id).result for case in requirement.cases]
            if laws := row.result.laws:
                keys += [law for law in laws if not self.backend.known_failure_of_law(law)]
            elif all(each.outcome is Outcome.FAILED and not each.laws for each in siblings):
                keys.append(requirement.id)
            else:
                keys.append(row.case.name)
        return list(dict.fromkeys(keys))

    def rerun(self, case: Case) -> str:
        """Its reports go to a folder of their own, or they would replace this run's."""
        reports = self.directory.parent / "rerun" / case.requirement.id
        words = ["mountproof", "certify", *self.naming]
        words += ["--runtime", self.runtime, "--seed", str(self.seed), f"--reports={reports}"]
        if self.timeout_scale != self.backend.file.timeout_scale:
            words += ["--timeout-scale", str(self.timeout_scale)]
        return shlex.join([*words, "-m", case.requirement.id])

    def evidence(self) -> dict[str, bytes]:
        files = {}
        for row in self.rows:
            if row.evidence:
                summary = row.result.model_dump_json(indent=1, exclude={"files"})
                for name, text in {**row.result.files, "result.json": summary}.items():
                    files[f"{row.evidence}/{name}"] = text.encode()
        return files

    def certificate(self, evidence: dict[str, bytes]) -> Certificate:
        interfaces = {result.interface for result in self.results.values() if result.interface}
        document = Certificate(
            format=certificate.FORMAT,
            statement=certificate.STATEMENT,
            mountproof=__version__,
            date=self.date,
            suite=self.backend.suite.name,
            runtime=self.runtime,
            isolated=self.isolated,
            interface=" and ".join(sorted(interfaces)) or None,
            backend=Subject(
                name=self.backend.name, version=self.version, self_test=self.backend.file.self_test
            ),
            profiles=self.verdicts,
            remarks=self.remarks,
            capabilities=self.backend.capabilities,
            switched_off=[
                capability.name
                for capability in self.backend.suite.capabilities
                if capability.default and not self.backend.capabilities[capability.name]
            ],
            problems=[printable(problem) for problem in self.problems],
            seed=self.seed,
            timeout_scale=self.timeout_scale,
            command=printable(self.command),
            scenarios=[_scenario(row) for row in self.rows],
            digests=Digests(
                scenarios=features_digest(self.backend.suite),
                own_scenarios=features_digest(own) if (own := self.backend.own) else None,
                configuration=self.backend.digest,
                image=self.image,
                fakes_image=self.fakes_image,
                evidence={path: digest(content) for path, content in evidence.items()},
            ),
            seal="",
        )
        document.seal = certificate.seal_of(document.model_dump(mode="json"))
        return document

    def _scripted_causes(self) -> list[str]:
        causes = Counter(it.scripted_because for it in self.results.values() if it.scripted)
        return [
            f"scripted in {count} scenario{'s' * (count > 1)}: {cause}; {SCRIPTED_REMEDY}"
            for cause, count in causes.most_common(MAX_CAUSES_SHOWN)
        ]

    def _stale_entries(self) -> Iterator[StaleEntry]:
        rows = self.rows
        for entry in self.backend.file.known_failures:
            named = [r for r in rows if r.case.answers_to(entry) or entry.upper() in r.result.laws]
            subject = f"the known failure {entry!r}"
            if not named:
                yield StaleEntry(f"{subject} names no requirement or scenario of this suite", True)
            elif {row.result.outcome for row in named} <= {Outcome.PASSED, Outcome.NOT_APPLICABLE}:
                if doubt := next(filter(None, map(_why_it_may_fail_elsewhere, named)), None):
                    yield StaleEntry(f"{subject} did not fail, but {doubt}", False)
                else:
                    yield StaleEntry(f"{subject} passes; remove it from backend.toml", True)


def _why_it_may_fail_elsewhere(row: Row) -> str | None:
    if row.result.outcome is Outcome.NOT_APPLICABLE:
        return "it is not applicable to this backend"
    if row.case.requirement.law:
        return "it is a law, which another seed or scenario may break"
    if row.result.drawn:
        return "it draws values, and another seed may make it fail"
    if version := releases.relaxed_in(row.case.requirement.id):
        return f"it has demanded less since mountproof {version}"
    return None


def _scenario(row: Row) -> Scenario:
    return Scenario(
        name=row.case.name,
        requirement=row.case.requirement.id,
        profile=row.case.requirement.profile,
        outcome=row.result.outcome,
        seconds=row.result.seconds,
        advisory=row.case.advisory,
        scripted=row.result.scripted,
        known_failure=row.known_failure,
        message=row.result.message or row.result.reason or None,
        laws=row.result.laws,
        lacks=row.lacks,
        evidence=row.evidence,
    )
