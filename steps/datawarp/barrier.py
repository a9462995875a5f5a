"""Shows that something does not happen, however slowly the backend schedules."""

import time
from collections.abc import Callable

from mountproof.base.errors import NotYet, Overdue
from mountproof.run.context import Context
from mountproof.run.jobs import Job, Recorder

BARRIER_JOBS = 2
"""The first may be submitted just before the scheduler's turn. The second waits a whole cycle."""


def watch(context: Context, recorder: Recorder, check: Callable[[], object]) -> None:
    """`check` must hold while later jobs run, and for a multiple of the time that they took."""
    for _ in range(BARRIER_JOBS):
        if not _is_overtaken(Job(context, recorder), check):
            return  # A strict queue, which has by now had all the time that any job gets.
    context.throughout(check)


def _is_overtaken(barrier: Job, check: Callable[[], object]) -> bool:
    def ran() -> None:
        check()
        if not barrier.runs:
            raise NotYet(f"{barrier} runs", barrier.describe())

    barrier.must_be_accepted()
    try:
        barrier.context.eventually(ran)
    except Overdue:
        return False
    barrier.context.measured(time.monotonic() - barrier.submitted_at)
    return True
