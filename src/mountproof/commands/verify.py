"""`mountproof verify`: recompute a certificate's verdicts and digests, offline."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mountproof.base.console import say
from mountproof.base.exit_status import ExitStatus
from mountproof.base.package import digest
from mountproof.base.text import one_line
from mountproof.catalog import releases
from mountproof.catalog.requirements import cases_of, features_digest
from mountproof.catalog.suite import OWN, find_suite, suite_names
from mountproof.report.certificate import Certificate, Scenario, Verdict, seal_of, verdict_of
from mountproof.report.result import SCRIPTED_REMEDY, Outcome
from mountproof.report.stored import Unreadable, read_certificate, read_limited


def run(path: Path, required: list[str], dispensable: list[str], allow_scripted: bool) -> int:
    path = path / "certificate.json" if path.is_dir() else path
    try:
        document, certificate = read_certificate(path)
    except Unreadable as cause:
        say(f"REFUSED {path}: {one_line(str(cause))}")
        return ExitStatus.FAILED
    causes = [
        *_altered_evidence(certificate, path.parent),
        *_unreleased_scenarios(certificate),
        *_unlisted_scenarios(certificate),
        *_wrong_verdicts(certificate),
    ]
    if seal_of(document) != certificate.seal:
        causes.append("it was edited: its content does not match its seal")
    causes += _uncertified(certificate, required)
    causes += _switched_off(certificate, dispensable)
    causes += () if allow_scripted else _scripted(certificate)
    say(f"{'REFUSED' if causes else 'ACCEPTED'} {path}")
    for line in causes or _summary(certificate):
        say(f"  - {one_line(line)}")
    return ExitStatus.FAILED if causes else ExitStatus.PASSED


def _altered_evidence(certificate: Certificate, directory: Path) -> Iterator[str]:
    intact = {}
    for name, expected in certificate.digests.evidence.items():
        content = _evidence(directory, name)
        if content is None:
            yield f"the evidence {name} is missing"
        # Git and text transfers may turn line ends into CRLF; we write no CR ourselves.
        elif digest(content.replace(b"\r\n", b"\n")) != expected:
            yield f"the evidence {name} was changed"
        elif name.endswith("/result.json"):
            intact[name] = content
    for scenario in certificate.scenarios:
        name = f"{scenario.evidence}/result.json"
        if name not in intact and name in certificate.digests.evidence:
            continue
        shown = _outcome_in(intact.pop(name)) if name in intact else Outcome.NOT_RUN
        if shown != (given := _standing(scenario.outcome, scenario.scripted)):
            yield (
                f"an outcome was edited: {_label(scenario)} is given as {given}, "
                f"but its evidence says {shown}"
            )
    for name in intact:
        yield f"a scenario is missing: none owns the evidence {name}"


def _evidence(directory: Path, name: str) -> bytes | None:
    """Only from below the certificate: it may come from a stranger."""
    try:
        path = (directory / name).resolve()
        inside = path.is_relative_to(directory.resolve())
        return read_limited(path) if inside and path.is_file() else None
    except (OSError, ValueError, RuntimeError):  # A loop of links raises the last, before 3.13.
        return None


def _standing(outcome: object, scripted: object) -> str:
    return f"{outcome} (scripted)" if scripted else str(outcome)


def _outcome_in(result: bytes) -> str:
    try:
        members = json.loads(result)
        return _standing(members["outcome"], members["scripted"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return "nothing readable"


def _is_current(certificate: Certificate) -> bool:
    """Whether it was made from the very scenarios that this release has."""
    return certificate.suite in suite_names() and certificate.digests.scenarios == (
        features_digest(find_suite(certificate.suite))
    )


def _unreleased_scenarios(certificate: Certificate) -> Iterator[str]:
    released = releases.scenario_digests(certificate.mountproof, certificate.suite)
    if released is not None and certificate.digests.scenarios not in released:
        yield f"it was made from other feature files than mountproof {certificate.mountproof} has"


def _unlisted_scenarios(certificate: Certificate) -> Iterator[str]:
    if not _is_current(certificate):
        return
    expected = Counter(
        (case.requirement.id, case.name, case.requirement.profile, case.advisory)
        for case in cases_of(find_suite(certificate.suite))
    )
    listed = Counter(
        (each.requirement, each.name, each.profile, each.advisory)
        for each in certificate.scenarios
        if each.profile != OWN
    )
    for requirement, name, *_ in expected - listed:
        yield f'a scenario is missing, or was altered: {requirement} "{name}"'
    for requirement, name, *_ in listed - expected:
        yield f'the suite has no such scenario: {requirement} "{name}"'


def _wrong_verdicts(certificate: Certificate) -> Iterator[str]:
    for profile, stated in certificate.profiles.items():
        found = verdict_of(profile, certificate.scenarios, finished=not certificate.problems)
        if found is not stated and (found, stated) != (Verdict.INCOMPLETE, Verdict.NOT_CLAIMED):
            yield f"the profile {profile} is given as {stated}, but its scenarios make it {found}"


def _uncertified(certificate: Certificate, required: list[str]) -> Iterator[str]:
    for profile in required:
        verdict = certificate.profiles.get(profile)
        if verdict is None:
            yield f"it has no profile {profile}, only {', '.join(certificate.profiles)}"
        elif verdict is not Verdict.CERTIFIED:
            standing = certificate.standing(profile)
            yield f"the required profile {profile} is not certified: it is {standing}"


def _switched_off(certificate: Certificate, dispensable: list[str]) -> Iterator[str]:
    for name in certificate.switched_off:
        if name not in dispensable:
            yield f"the backend has switched off {name}; to accept that, add --without {name}"


def _scripted(certificate: Certificate) -> Iterator[str]:
    """Format 1 was made when no container could run, and was accepted so."""
    scripted = [it for it in certificate.scenarios if it.scripted]
    if scripted and certificate.format > 1:
        yield (
            f"the fake could not run the jobs of {len(scripted)} of its scenarios, and scripted "
            f"their outcome; {SCRIPTED_REMEDY}; to accept that, add --allow-scripted"
        )


def _summary(certificate: Certificate) -> Iterator[str]:
    backend = certificate.backend
    yield (
        f"{backend.name} {backend.version or '(no version)'}, suite {certificate.suite}, "
        f"{certificate.date:%Y-%m-%d}, by mountproof {certificate.mountproof}"
    )
    yield from (f"{profile}: {certificate.standing(profile)}" for profile in certificate.profiles)
    if backend.self_test:
        yield "A self-test: the backend is mountproof's own."
    if releases.scenario_digests(certificate.mountproof, certificate.suite) is None:
        yield "Made by a release that this one does not know, or with an outside suite."
    if not _is_current(certificate):
        yield "Made from other scenarios than are installed, so their list was not checked."
    yield certificate.statement


def _label(scenario: Scenario) -> str:
    return f'{scenario.requirement} "{scenario.name}"'
