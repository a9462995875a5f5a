"""The suite blames no backend for Slurm's policy, and is still demanding without it."""

import re

import pytest

from mountproof.catalog.backend import find_backend
from mountproof.steps.datawarp.scripts import naming_pool
from tests.support import ROOT, certify_whole, mountproof

PORTABLE = "reference-datawarp-portable"


@pytest.fixture(scope="module")
def portable(tmp_path_factory):
    directory = tmp_path_factory.mktemp("portable")
    return certify_whole(directory, "--backend", PORTABLE, "--runtime=process")


def test_a_backend_with_no_capability_is_certified(portable):
    certificate = portable.certificate()
    assert not any(certificate["capabilities"].values())
    assert portable.status == 0, portable.output
    without = [f"--without={name}" for name in certificate["switched_off"]]
    required = [f"--require={profile}" for profile in ("core", "staging", "access")]
    verified = mountproof("verify", portable.reports / PORTABLE, *required, *without)
    assert verified.returncode == 0, verified.stdout


def test_core_still_asks_much_of_it(portable):
    passed = [it for it in portable.scenarios("passed") if it["profile"] == "core"]
    assert len({it["requirement"] for it in passed if not it["advisory"]}) >= 25


def test_advice_that_does_not_apply_is_not_counted_against_it(portable):
    assert any(each["advisory"] for each in portable.scenarios("not-applicable"))
    tallies = re.findall(r"advisory: (\d+) of (\d+) passed", portable.output)
    assert {passed == judged for passed, judged in tallies} == {True}


def test_ending_the_job_after_an_error_is_correct(tmp_path):
    backend = ROOT / "tests/datawarp/fail_fast.toml"
    run = certify_whole(tmp_path, "--backend", backend, "--runtime=process", "-m", "resilience")
    assert run.certificate()["profiles"]["resilience"] == "certified", run.output
    assert {"DW-097", "DW-114", "DW-116"} <= run.requirements("passed")


def test_every_capability_decides_some_scenario():
    backend = find_backend(PORTABLE, ROOT)
    assert {name for case in backend.cases for name in case.needs} == set(backend.capabilities)


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("#DW jobdw capacity=1\npool=x", "#DW jobdw pool=p capacity=1\npool=x"),
        ("#BB create_persistent name=a", "#BB create_persistent pool=p name=a"),
        ("#DW jobdw capacity=1 \\\n#DW pool=x", None),
        ("# Once it was: #DW jobdw capacity=1", None),
    ],
)
def test_without_a_default_every_request_names_its_pool(written, sent):
    assert naming_pool(written, "p") == (sent or written)
