"""What a backend lacks, or the fake only scripted, is said wherever its verdict is."""

import pytest

from mountproof.catalog.suite import find_suite
from mountproof.report.certificate import Scenario, remarks_on, verdict_of
from tests.harness.backends import LOCALLY, write_backend
from tests.support import certify, mountproof

DATAWARP = {"suite": "datawarp", "driver": "reference-datawarp"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("capabilities")
    others = {it.name: True for it in find_suite("datawarp").capabilities if not it.default}
    capabilities = others | {"Reservations": False}
    backend = write_backend(directory, "acme", capabilities=capabilities, **DATAWARP)
    return certify(directory, backend, "-m", "access", *LOCALLY)


def test_the_driver_is_not_asked_for_what_it_lacks(run):
    assert run.status == 0, run.output
    skipped = run.scenarios("not-applicable")
    assert {each["message"] for each in skipped} == {"the backend has no reservations"}
    logs = [path.read_text() for path in run.reports.glob("acme/evidence/*/*/protocol.log")]
    assert len(logs) == len(run.scenarios("passed")) > 0
    assert not any("persistent name" in log or "persistentdw" in log for log in logs)


@pytest.mark.parametrize("name", ["summary.md", "report.html", "junit.xml", "certificate.json"])
def test_every_report_names_what_is_lacking(run, name):
    assert "certified, without reservations" in run.output
    assert "without reservations" in (run.reports / "acme" / name).read_text()


def test_verify_must_be_told_to_do_without(run):
    refused = mountproof("verify", run.reports / "acme", "--require=access")
    assert (refused.returncode, "add --without reservations" in refused.stdout) == (1, True)
    accepted = mountproof(
        "verify", run.reports / "acme", "--require=access", "--without=reservations"
    )
    assert accepted.returncode == 0, accepted.stdout
    assert "access: certified, without reservations" in accepted.stdout


@pytest.mark.parametrize(
    ("capabilities", "cause"),
    [({"reservation": False}, "it has reservations"), ({"reservations": "no"}, "valid boolean")],
)
def test_a_misspelt_capability_is_bad_usage(tmp_path, capabilities, cause):
    run = certify(tmp_path, write_backend(tmp_path, "acme", capabilities=capabilities, **DATAWARP))
    assert (run.status, cause in run.output) == (2, True), run.output


def scenario(outcome, **members):
    blank = dict.fromkeys(("known_failure", "message", "evidence"))
    fixed = {"name": "a", "requirement": "GB-001", "profile": "core", "seconds": 0}
    return Scenario(
        outcome=outcome, **blank | fixed | {"advisory": False, "scripted": False} | members
    )


@pytest.mark.parametrize(
    ("scenarios", "verdict", "remarks"),
    [
        ([scenario("passed", scripted=True)] * 2, "certified", ["2 scenarios scripted"]),
        (
            [scenario("passed"), scenario("not-applicable")],
            "certified",
            ["1 scenario not applicable"],
        ),
        ([scenario("not-applicable", lacks=["arrays"])], "not-applicable", ["without arrays"]),
        ([scenario("not-applicable", lacks=list("cab"))], "not-applicable", ["without a, b and c"]),
        ([scenario("not-applicable", advisory=True), scenario("not-run")], "incomplete", []),
    ],
)
def test_a_verdict_says_what_it_does_not_cover(scenarios, verdict, remarks):
    assert verdict_of("core", scenarios, finished=True) == verdict
    assert remarks_on("core", scenarios) == remarks
