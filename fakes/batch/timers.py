"""What a world will do next. The model never sleeps: whoever serves it calls `run_due`."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.core.clock import Clock

Action = Callable[[], object]


@dataclass(order=True, slots=True)
class Timer:
    due: datetime
    order: int
    action: Action | None = field(compare=False)

    def cancel(self) -> None:
        self.action = None


class Timers:
    def __init__(self, clock: Clock) -> None:
        self.on_change: Action = lambda: None
        self._clock = clock
        self._ready: deque[Timer] = deque()
        self._later: list[Timer] = []
        self._order = itertools.count()
        self._moment: datetime | None = None

    def now(self) -> datetime:
        """The clock's time or, while catching up after a jump, the time that was due."""
        return self._moment or self._clock.now()

    def stamp(self, timestamp: Message) -> None:
        timestamp.FromDatetime(self.now())
        # Google's times have a fraction, and dsub counts on it. A frozen clock's may not.
        timestamp.nanos = timestamp.nanos or 1

    def after(self, seconds: float, action: Action) -> Timer:
        timer = Timer(self.now() + timedelta(seconds=seconds), next(self._order), action)
        if seconds > 0:
            heapq.heappush(self._later, timer)
        else:
            self._ready.append(timer)
        self.on_change()
        return timer

    def run_due(self) -> None:
        try:
            while timer := self._pop_due():
                if timer.action:
                    timer.action()
        finally:
            self._moment = None

    def seconds_to_next(self) -> float | None:
        while self._later and self._later[0].action is None:
            heapq.heappop(self._later)
        if self._ready:
            return 0
        return (self._later[0].due - self._clock.now()).total_seconds() if self._later else None

    def _pop_due(self) -> Timer | None:
        if self._ready:
            return self._ready.popleft()
        if self._later and self._later[0].due <= self._clock.now():
            self._moment = self._later[0].due
            return heapq.heappop(self._later)
        return None
