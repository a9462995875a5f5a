"""Each law on histories written for it: what breaks it, and its exceptions."""

from dataclasses import fields

import pytest

from mountproof.base.errors import NotYet
from mountproof.base.limits import MIB
from mountproof.catalog.protocol import State
from mountproof.run.laws import breaches
from mountproof.steps.winvolume.history import History, JobRecord, Offer, Trace
from mountproof.steps.winvolume.laws import LAWS
from mountproof.steps.winvolume.offers import Supply, by_volume

NEVER_RAN = {"runs": 0, "finished": False, "below_execute": False, "wrote": False}


def history_of(states="active succeeded", exit_status=0, **changes):
    """Of one job, which did all that it should but for `changes`."""
    marks = dict.fromkeys((field.name for field in fields(Trace)), False)
    marks |= {"runs": 1, "finished": True, "below_execute": True, "wrote": True}
    trace = Trace(**{name: changes.pop(name, value) for name, value in marks.items()})
    reported = tuple(map(State, states.split()))
    return History((JobRecord("job 1", "X:\\Execute", exit_status, trace, reported, **changes),))


@pytest.mark.parametrize(
    ("law", "job"),
    [
        ("WV-100", {"exit_status": 1}),
        ("WV-100", {"exit_status": -1, "cancelled": True}),
        ("WV-100", {"succeeded_early": True}),
        ("WV-100", {"states": "failed"}),
        ("WV-100", {"states": "cancelled"}),
        ("WV-100", {"states": "succeeded active"}),
        ("WV-100", {"states": "cancelled succeeded", "cancelled": True}),
        ("WV-100", {"states": "cancelled", "cancelled": True, "stopped": True}),
        ("WV-101", {"runs": 2, "used_before": True}),
        ("WV-101", {"states": "", "rejected": True}),
        ("WV-101", {"overran": True}),
        ("WV-102", {"below_execute": False}),
        ("WV-102", {"below_execute": False, "lost_drive": True}),
        ("WV-102", {"wrote": False}),
        ("WV-102", {"in_execute": True}),
        ("WV-102", {"used_before": True}),
        ("WV-103", {"leftover": "scratch.txt"}),
        ("WV-103", {"leftover": "scratch.txt", "states": "failed", "exit_status": 1}),
        ("WV-103", {"leftover": "scratch.txt", "states": "cancelled", "cancelled": True}),
        ("WV-105", {"lost_file_beside_execute": True}),
    ],
    ids=str,
)
def test_a_job_breaks_one_law(law, job):
    found = breaches(LAWS, history_of(**job))
    assert list(found) == [law]
    assert isinstance(found[law], NotYet) == (law == "WV-103")


@pytest.mark.parametrize(
    "job",
    [
        {},
        {"states": "active held active succeeded succeeded"},
        {"states": "failed", "exit_status": 256},
        {"states": "failed", **NEVER_RAN},
        {"states": "", "rejected": True, **NEVER_RAN},
        {"states": "succeeded", "cancelled": True},
        {"states": "succeeded cancelled", "cancelled": True},
        {"states": "failed", "cancelled": True, "wrote": False},
        {"states": "failed", "lost_drive": True, "runs": 2, "lost_file_beside_execute": True},
        {"states": "cancelled", "lost_drive": True, **NEVER_RAN},
        {"states": "active", "leftover": "scratch.txt", "finished": False},
        {"states": "cancelled", "cancelled": True, "stopped": True, "finished": False},
        {"succeeded_early": True, "lost_drive": True, "finished": False},
        {"states": "held", "leftover": "scratch.txt"},
    ],
    ids=str,
)
def test_a_job_breaks_no_law(job):
    assert breaches(LAWS, history_of(**job)) == {}


@pytest.mark.parametrize(
    ("slots", "usable", "lawful"),
    [
        ({1: 50 * MIB, 2: 51 * MIB}, 100 * MIB, True),
        ({1: 50 * MIB, 2: 51 * MIB + 1024}, 100 * MIB, False),
        ({1: 0}, 100 * MIB, True),
        ({1: -1024, 2: MIB}, 100 * MIB, False),
        ({1: 0}, 0, True),
        ({1: 1024}, 0, False),
    ],
)
def test_offers_lie_between_nothing_and_the_volume(slots, usable, lawful):
    found = breaches(LAWS, History(offers=(Offer("X:\\", slots, usable),)))
    assert list(found) == ([] if lawful else ["WV-104"])


def test_a_slot_that_was_not_configured_has_nothing_to_offer():
    offers = by_volume({1: MIB, 2: MIB}, {1: Supply("X:\\", 100 * MIB)})
    assert "slot 2 offers 1 MiB" in str(breaches(LAWS, History(offers=tuple(offers)))["WV-104"])
