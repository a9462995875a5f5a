"""Steps that start the node, and say what it must do."""

from collections.abc import Callable, Iterator
from contextlib import closing

import pytest
from pytest_bdd import given, parsers, step, then, when

from mountproof.errors import NotYet
from mountproof.limits import Wait
from mountproof.steps.winvolume.history import History
from mountproof.steps.winvolume.node import Node
from mountproof.trial import Trial


@pytest.fixture
def node(trial: Trial) -> Iterator[Node]:
    with closing(Node(trial)) as node:
        yield node


@pytest.fixture
def history(node: Node) -> Callable[[], History]:
    return node.history


@given("the node has run a job on a fixed disk")
def run_control(node: Node) -> None:
    """The control. Under Wine, a program that fails it gets no verdict."""
    node.run_control()


@step(parsers.parse("the node is to keep {mib:d} MiB of each volume in reserve"))
def reserve(node: Node, mib: int) -> None:
    node.reserved_mib = mib


@when(parsers.parse('the node is started with a slot in "{execute}"'))
def start_one_slot(node: Node, execute: str) -> None:
    node.restart(execute)


@when(parsers.parse('the node is started with slots in "{first}" and "{second}"'))
def start_two_slots(node: Node, first: str, second: str) -> None:
    node.restart(first, second)


@then("the node is ready")
def node_is_ready(node: Node) -> None:
    node.must_be_ready()


@step(parsers.parse("the node chooses to offer space in slot {slot:d}"))
def node_accepts(node: Node, slot: int) -> None:
    """If it refuses to start, or offers none there, the scenario is not applicable."""
    node.needs_offer(slot)


@then("the slots offer the space of their volumes")
def slots_offer_their_volumes(node: Node) -> None:
    """On each volume they total 75% to 100% of the available space, less the reserve."""
    node.must_offer_its_volumes()


@then("the slots offer no more than the space of their volumes")
def slots_offer_no_more(node: Node) -> None:
    node.must_not_offer_too_much()


@then("the slots come to offer the space of their volumes")
def slots_follow_their_volumes(trial: Trial, node: Node) -> None:
    trial.eventually(lambda: node.must_offer_its_volumes(NotYet), Wait.REACTION)


@then(parsers.parse("the node still offers space in slot {slot:d}"))
def slot_offers_space(node: Node, slot: int) -> None:
    node.must_keep_offering_space(slot)


@then(
    parsers.re(r"the node refuses slot (?P<slot>\d+), and names its (?P<what>directory|drive)"),
    converters={"slot": int},
)
def node_refuses(node: Node, slot: int, what: str) -> None:
    """It does not start, or offers no space there."""
    execute = node.execute(slot)
    node.must_refuse(slot, naming=execute if what == "directory" else execute[:2])


@then(
    parsers.parse("the node runs a job in slot {slot:d}, or refuses the slot and names its drive")
)
def node_runs_job_or_refuses(node: Node, slot: int) -> None:
    """A slot that offers space must run the job."""
    if node.offered().get(slot):
        node.must_run_job(slot)
    else:
        node.must_refuse(slot, naming=node.execute(slot)[:2])


@then(parsers.parse("if {call:w} failed with error {code:d}, the log gives that code"))
def error_is_logged(node: Node, call: str, code: int) -> None:
    """If the node never met that error, the scenario is not applicable."""
    node.must_log_if_met(call, code)


@then(parsers.parse("if {call:w} failed with that error, the log gives its code"))
def drawn_error_is_logged(node: Node, call: str, drawn_error: int) -> None:
    node.must_log_if_met(call, drawn_error)
