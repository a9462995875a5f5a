"""What a release published keeps its meaning."""

import json

import pytest

from mountproof import __version__
from mountproof.catalog import releases
from mountproof.catalog.requirements import features_digest, requirements_of
from mountproof.catalog.suite import shipped_suites
from tests.support import ROOT

NAMES = json.loads((ROOT / "tests/product/released_names.json").read_text())


@pytest.mark.parametrize("suite", shipped_suites(), ids=lambda suite: suite.name)
def test_the_present_feature_files_are_recorded(suite):
    """Run `tox -e docs`. If this version has been released, raise `__version__` first."""
    assert releases.scenario_digests(__version__, suite.name) == [features_digest(suite)]


@pytest.mark.parametrize("suite", shipped_suites(), ids=lambda suite: suite.name)
def test_every_released_name_still_names_a_scenario_of_its_requirement(suite):
    cases = {requirement.id: requirement.cases for requirement in requirements_of(suite)}
    lost = [
        (requirement, name)
        for requirement, names in NAMES[suite.name].items()
        for name in names
        if not any(case.answers_to(name) for case in cases[requirement])
    ]
    assert lost == []
