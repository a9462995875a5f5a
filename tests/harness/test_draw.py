"""Drawn values repeat with the seed, reach their boundaries, and cross every pair of options."""

from itertools import combinations, product

import pytest
from hypothesis import given, settings, strategies

from mountproof.base.errors import HarnessError
from mountproof.run.draw import Draw


def values(seed, scenario=1):
    draw = Draw(seed, "DW-001", scenario)
    return draw.name("a"), draw.integer("b", 0, 10**9), draw.choice("c", range(10**6))


def test_a_seed_repeats_a_scenarios_values_and_no_others():
    assert values(1) == values(1)
    assert len({values(1), values(2), values(1, scenario=2)}) == 3


def test_both_boundaries_and_what_lies_between_are_drawn():
    draw = Draw(1, "DW-001", 1)
    drawn = [draw.integer("size", 5, 10**9) for _ in range(40)]
    assert (min(drawn), max(drawn)) == (5, 10**9)
    assert len(set(drawn)) > 10
    assert draw.values[0] == ("size", str(drawn[0]))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(strategies.lists(strategies.integers(2, 5), min_size=2, max_size=6), strategies.integers())
def test_the_shares_of_a_requirement_cross_every_pair(sizes, seed):
    options = {f"option {at}": range(size) for at, size in enumerate(sizes)}
    rows = [row for n in (1, 2, 3) for row in Draw(seed, "DW-001", n).pairwise(options, n, 3)]
    for left, right in combinations(options, 2):
        assert {(row[left], row[right]) for row in rows} == {
            *product(options[left], options[right])
        }


def test_a_share_that_would_be_empty_is_our_error():
    with pytest.raises(HarnessError, match="no part 3 of 3"):
        Draw(1, "DW-001", 1).pairwise({"flag": (False, True)}, 3, 3)
