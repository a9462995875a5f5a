"""Values that a scenario does not care about, drawn from the run's seed."""

import random
import string
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any, TypeVar

from mountproof.base.errors import HarnessError

Value = TypeVar("Value")

CANDIDATES = 20
"""Rows that compete for each place in an all-pairs table."""


class Draw:
    def __init__(self, seed: int, requirement: str, scenario: int) -> None:
        self.values: list[tuple[str, str]] = []
        """Each label with what was drawn for it, for the evidence."""
        self._table_seed = f"{seed} {requirement}"
        self._random = random.Random(f"{seed} {requirement} {scenario} draw")

    def choice(self, label: str, options: Sequence[Value]) -> Value:
        return self._keep(label, self._random.choice(options))

    def integer(self, label: str, low: int, high: int) -> int:
        """From `low` to `high`, both included. Half of all draws are one of those two."""
        inner = self._random.randint(low, high)
        return self._keep(label, self._random.choice((low, high, inner, inner)))

    def name(self, label: str) -> str:
        """A lower-case letter, then 5 to 11 lower-case letters and digits."""
        rest = self._random.choices(
            string.ascii_lowercase + string.digits, k=self._random.randint(5, 11)
        )
        return self._keep(label, self._random.choice(string.ascii_lowercase) + "".join(rest))

    def shuffled(self, values: Sequence[Value]) -> list[Value]:
        return self._random.sample(values, len(values))

    def pairwise(
        self, options: Mapping[str, Sequence[Any]], part: int = 1, parts: int = 1
    ) -> list[dict[str, Any]]:
        """One share of a table in which each value of an option meets each value of every other.

        The scenarios of one requirement draw the same table, so their shares make it whole.
        """
        sizes = [len(values) for values in options.values()]
        table = all_pairs(sizes, random.Random(self._table_seed))
        if not 1 <= part <= parts <= len(table):
            raise HarnessError(f"a table of {len(table)} rows has no part {part} of {parts}")
        rows = [
            {name: options[name][at] for name, at in zip(options, row, strict=True)}
            for row in table[part - 1 :: parts]
        ]
        return [self._keep("options", row) for row in rows]

    def _keep(self, label: str, value: Value) -> Value:
        self.values.append((label, str(value)))
        return value


def all_pairs(sizes: Sequence[int], source: random.Random) -> list[list[int]]:
    """Rows of indexes, chosen greedily. Each row is built round a pair that is still unmet."""
    if len(sizes) == 1:
        return [[index] for index in range(sizes[0])]
    unmet = {
        pair
        for left, right in combinations(range(len(sizes)), 2)
        for pair in product(
            product([left], range(sizes[left])), product([right], range(sizes[right]))
        )
    }
    table = []
    while unmet:
        fixed = dict(source.choice(sorted(unmet)))
        candidates = [
            [fixed.get(column, source.randrange(size)) for column, size in enumerate(sizes)]
            for _ in range(CANDIDATES)
        ]
        table.append(max(candidates, key=lambda row: len(unmet & _pairs_in(row))))
        unmet -= _pairs_in(table[-1])
    return table


def _pairs_in(row: list[int]) -> set[tuple[tuple[int, int], tuple[int, int]]]:
    return set(combinations(enumerate(row), 2))
