"""How failures become findings, with a function in place of a backend."""

import math
from contextlib import closing
from itertools import islice
from unittest.mock import Mock

from mountproof.catalog.backend import find_backend
from mountproof.explore.generation import histories
from mountproof.explore.search import Search
from mountproof.explore.tally import Tally
from mountproof.report.result import Outcome, Result
from tests.harness.backends import write_backend
from tests.support import ROOT

ONE = "DW-101 with a job, cancel at setup"
OTHER = "DW-101 with a job, restart at data_out"


def search(tmp_path, run, count=60, **keys):
    argument = write_backend(tmp_path, "acme", suite="datawarp", driver="slurm", **keys)
    backend = find_backend(argument.removeprefix("--backend="), ROOT)
    grammar = backend.suite.grammar({*backend.capabilities, *backend.profiles})
    tally = Tally(backend, grammar, seed=1)
    with closing(Search(tally, run, 4, Mock())) as searching:
        searching.carry_out(islice(histories(grammar, 1), count), deadline=math.inf)
    return tally


def leaking_after(*pairs):
    def run(history):
        stops = [stop for job in history for stop in job.stops]
        leaks = any((stop.phase, action) in pairs for stop in stops for action in stop.actions)
        outcome = Outcome.FAILED if leaks else Outcome.PASSED
        return Result(outcome=outcome, laws=["DW-101"] * leaks, stops_reached=[True] * len(stops))

    return run


def test_failures_are_grouped_by_cause(tmp_path):
    tally = search(tmp_path, leaking_after(("setup", "cancel"), ("data_out", "restart")))
    assert sorted(finding.name for finding in tally.findings) == [ONE, OTHER]
    assert all(finding.met > 1 for finding in tally.findings)
    assert (tally.status, tally.histories, tally.unexamined.total()) == (1, 60, 0)


def test_a_known_cause_passes_the_gate_and_hides_no_other(tmp_path):
    known = {ONE: "our ticket 1"}
    alone = search(tmp_path, leaking_after(("setup", "cancel")), known_failures=known)
    assert (alone.status, [it.label for it in alone.findings]) == (0, ["known failure"])
    run = leaking_after(("setup", "cancel"), ("data_out", "restart"))
    both = search(tmp_path, run, known_failures={alone.findings[0].id: "our ticket 1"})
    assert (both.status, [it.name for it in both.findings if it.gates]) == (1, [OTHER])


def test_a_backend_that_only_gives_errors_is_soon_given_up(tmp_path):
    tally = search(tmp_path, lambda _: Result(outcome=Outcome.ERROR, cause="no driver"), 1000)
    assert (tally.status, tally.histories < 20) == (3, True)


def test_histories_that_no_law_judged_do_not_pass(tmp_path):
    refused = Result(outcome=Outcome.FAILED, expected="the backend starts")
    tally = search(tmp_path, lambda _: refused)
    assert (tally.status, tally.findings) == (3, [])
