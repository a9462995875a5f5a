"""Histories from a seed. Nothing that a backend does changes them, so a seed can be shared."""

import random
import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from mountproof.catalog.grammar import Grammar, History, PlannedJob, Stop

JOBS = (2, 2, 3, 3, 4)
STOPS = (1, 1, 2, 2, 3)
ACTIONS = (1, 1, 2, 2, 3)
CANDIDATES = 4
"""Jobs that compete for each place. The one with the least worn combinations gets it."""


def histories(grammar: Grammar, seed: int) -> Iterator[History]:
    source = random.Random(f"{seed} histories")
    generated: Counter[tuple[str, ...]] = Counter()

    def novelty(job: PlannedJob) -> float:
        return statistics.fmean(1 / (1 + generated[it]) for it in _combinations(job))

    while True:
        jobs = []
        for _ in range(source.choice(JOBS)):
            jobs.append(max((_draw_job(grammar, source) for _ in range(CANDIDATES)), key=novelty))
            generated.update(_combinations(jobs[-1]))
        yield tuple(jobs)


def _combinations(job: PlannedJob) -> Iterator[tuple[str, ...]]:
    """Each pair of phase and action, also with the action before it."""
    pairs = [(stop.phase, action) for stop in job.stops for action in stop.actions]
    yield from pairs
    yield from ((*earlier, *later) for earlier, later in pairwise(pairs))


def _draw_job(grammar: Grammar, source: random.Random) -> PlannedJob:
    traits = tuple(filter(None, (source.choice(group) for group in grammar.traits)))
    phases = list(grammar.actions)
    ahead, stops = phases, []
    for _ in range(source.choice(STOPS)):
        phase = source.choice(ahead)
        offered = grammar.actions[phase]
        actions = source.sample(offered, min(source.choice(ACTIONS), len(offered)))
        stops.append(Stop(phase, tuple(actions)))
        starts_again = any(action in grammar.repeating for action in actions)
        later = phases[1:] if starts_again else phases[phases.index(phase) + 1 :]
        ahead = [it for it in later if all(stop.phase != it for stop in stops)]
        if not ahead or any(action in grammar.ending for action in actions):
            break
    return PlannedJob(traits, tuple(stops))
