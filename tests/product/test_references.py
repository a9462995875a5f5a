"""The default run: our references pass everything, with the fakes in containers."""

import pytest

from mountproof.catalog.suite import shipped_suites
from tests.support import certify_whole, mountproof


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return certify_whole(tmp_path_factory.mktemp("default"))


def test_it_passes_and_says_what_it_is(run):
    assert run.status == 0, run.output
    assert "runtime: container (a local Docker engine answers)" in run.output.splitlines()[0]
    assert "SELF-TEST" in run.output


@pytest.mark.parametrize("suite", shipped_suites(), ids=lambda suite: suite.name)
def test_every_profile_is_certified(run, suite):
    scenarios = run.certificate(suite.reference)["scenarios"]
    assert [each for each in scenarios if each["outcome"] != "passed"] == []
    required = [f"--require={profile}" for profile in suite.profiles]
    verified = mountproof("verify", run.reports / suite.reference, *required)
    assert verified.returncode == 0, verified.stdout
