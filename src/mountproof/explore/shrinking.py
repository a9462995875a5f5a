"""Takes out of a failing history all that the failure does not need."""

from collections.abc import Callable, Collection, Iterator, Sequence

from mountproof.catalog.grammar import History, PlannedJob, Stop

Part = tuple[int | str, ...]
"""A job's place in its history; then one of its traits, or a stop's place and maybe an action's."""
Judge = Callable[[Sequence[History]], list[bool]]
"""Which of these still fail. They run side by side, since a run is nearly all waiting."""


def smaller_failures(history: History, fails: Judge) -> Iterator[History]:
    """Ever smaller histories that fail. The caller may stop at any of them."""
    if len(history) > 1:
        alone: list[History] = [(job,) for job in history]
        if failing := _those_that_fail(alone, fails):
            yield (history := min(failing, key=size))
    while True:
        parts = [part for part in _parts(history) if _without(history, [part])]
        verdicts = fails([_without(history, [part]) for part in parts])
        needless = [part for part, still_fails in zip(parts, verdicts, strict=True) if still_fails]
        if not needless:
            return
        at_once = _without(history, needless)
        if at_once and (len(needless) == 1 or fails([at_once])[0]):
            yield at_once
            return
        # Some stand in for each other. Drop as many of the first as can go, and look again.
        shorter = (_without(history, needless[:count]) for count in range(2, len(needless)))
        failing = _those_that_fail([it for it in dict.fromkeys(shorter) if it], fails)
        yield (history := min([_without(history, needless[:1]), *failing], key=size))


def size(history: History) -> int:
    return sum(1 for _ in _parts(history))


def _those_that_fail(candidates: list[History], fails: Judge) -> list[History]:
    return [it for it, verdict in zip(candidates, fails(candidates), strict=True) if verdict]


def _parts(history: History) -> Iterator[Part]:
    for number, job in enumerate(history):
        yield (number,)
        for place, stop in enumerate(job.stops):
            yield (number, place)
            yield from ((number, place, at) for at in range(len(stop.actions)))
        yield from ((number, trait) for trait in job.traits)


def _without(history: History, parts: Collection[Part]) -> History:
    def rest_of_stop(stop: Stop, *part: int) -> Stop:
        actions = (it for at, it in enumerate(stop.actions) if (*part, at) not in parts)
        return Stop(stop.phase, tuple(actions))

    def rest_of_job(job: PlannedJob, number: int) -> PlannedJob:
        stops = ((at, it) for at, it in enumerate(job.stops) if (number, at) not in parts)
        return PlannedJob(
            tuple(trait for trait in job.traits if (number, trait) not in parts),
            tuple(rest_of_stop(stop, number, at) for at, stop in stops),
        )

    return tuple(rest_of_job(job, at) for at, job in enumerate(history) if (at,) not in parts)
