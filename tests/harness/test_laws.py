"""A broken law fails a scenario whose steps all hold, and can be a known failure."""

import pytest

from tests.harness.backends import LOCALLY, write_backend
from tests.support import certify

DATAWARP = {"suite": "datawarp", "driver": "reference-datawarp"}
NO_UNMOUNT = {"options": {"mutant": "no-unmount"}, **DATAWARP}


def run_with(directory, requirement, **keys):
    return certify(directory, write_backend(directory, "acme", **keys), "-m", requirement, *LOCALLY)


def test_the_failure_names_the_law(tmp_path):
    run = run_with(tmp_path, "DW-012", **NO_UNMOUNT)
    (failed,) = run.scenarios("failed")
    assert (run.status, failed["requirement"], failed["laws"]) == (1, "DW-012", ["DW-100"])
    assert failed["message"].startswith("law DW-100: expected")
    assert "Law       DW-100: A buffer that a script ran on is unmounted" in run.output


@pytest.mark.parametrize(
    ("known", "profiles", "status"),
    [
        (["dw-100", "DW-111"], ["staging"], 0),
        (["DW-046"], ["staging"], 0),
        (["DW-100"], ["staging"], 1),
    ],
    ids=["both laws", "the scenario", "one law of two"],
)
def test_a_known_law_hides_no_other(tmp_path, known, profiles, status):
    entries = dict.fromkeys(known, "ticket 1")
    run = run_with(tmp_path, "DW-046", known_failures=entries, profiles=profiles, **NO_UNMOUNT)
    assert run.status == status, run.output
    assert run.certificate()["profiles"]["staging"] == "failed"
    assert run.scenarios("failed")[0]["laws"][0] == ("DW-111" if status else "DW-100")


@pytest.mark.parametrize(("profiles", "status"), [(["core"], 0), (["access"], 1)])
def test_a_law_binds_only_where_its_profile_is_claimed(tmp_path, profiles, status):
    options = {"mutant": "owned-by-root"}
    run = run_with(tmp_path, "DW-012", profiles=profiles, options=options, **DATAWARP)
    assert run.status == status, run.output


@pytest.mark.parametrize(
    ("entry", "doubt"),
    [("DW-100", "it is a law"), ("DW-016", "it draws values"), ("DW-063", "it has demanded less")],
)
def test_an_entry_that_may_be_stale_through_luck_or_a_change_of_ours_warns(tmp_path, entry, doubt):
    run = run_with(tmp_path, entry, known_failures={entry: "ticket 1"}, **DATAWARP)
    assert run.status == 0, run.output
    assert f"the known failure '{entry}' did not fail, but {doubt}" in run.output
    assert doubt in (run.reports / "acme/summary.md").read_text()
