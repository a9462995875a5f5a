"""One scenario against one backend: what steps work with."""

import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, overload

from pydantic import ValidationError

from mountproof.base.errors import STAYS_UP, HarnessError, Nonconformance, NotYet, Overdue
from mountproof.base.limits import DWELL_LATENCIES, Wait
from mountproof.catalog.backend import Backend
from mountproof.catalog.protocol import START, STOP, Method, Result, Started
from mountproof.config.program import Runtime
from mountproof.fakes.core.journal import Entry
from mountproof.run.draw import Draw
from mountproof.run.driver_client import DriverClient
from mountproof.run.world_client import RemoteWorld

Answer = TypeVar("Answer", bound=Result)
Value = TypeVar("Value")

SHORTEST_PAUSE = 0.004
LONGEST_PAUSE = 0.25


class Context:
    def __init__(
        self,
        backend: Backend,
        world: RemoteWorld,
        launch_driver: Callable[[], DriverClient],
        *,
        runtime: Runtime,
        seed: str,
        draw: Draw,
        timeout_scale: float,
    ) -> None:
        self.backend = backend
        self.world = world
        self.runtime = runtime
        self.settings: dict[str, Any] = {}
        """Steps fill these in before the backend starts."""
        self.started: Started | None = None
        self.interface: str | None = None
        """How the backend met the fake, where a suite has several ways."""
        self.scripted = ""
        """Why the fake could not run a task and drew its outcome, if it did."""
        self.began = time.monotonic()
        self.notes: list[Entry] = []
        self.attachments: dict[str, str] = {}
        self.secrets = {world.secret}
        self.driver: DriverClient | None = None
        self.random = random.Random(seed)
        self.draw = draw
        self.jobs: list[Any] = []
        """Every job that a step has submitted, for the laws."""
        self.patience = Wait.REACTION
        """How long a clean-up may take. Steps raise it once there is a fault to recover from."""
        self.latency = 0.0
        """The longest that the backend has been seen to take over something it could do at once."""
        self.stops_reached: list[bool] = []
        self._launch_driver = launch_driver
        self.timeout_scale = timeout_scale

    @property
    def workspace(self) -> Path:
        return self.world.workspace

    def token(self) -> str:
        """A value that a backend cannot guess: 16 hex digits, repeatable by the run's seed."""
        return self.random.randbytes(8).hex()

    def seconds(self, wait: Wait) -> float:
        return wait.seconds(self.timeout_scale)

    def note(self, what: str, result: str = "") -> None:
        """Add a line to the timeline, beside those from the fake's journal."""
        self.notes.append(Entry(what, result, at=time.monotonic()))

    def attach(self, name: str, text: str) -> None:
        """Add a file to the evidence."""
        self.attachments[name] = text

    def conceal(self, secret: str) -> None:
        """Keep a value out of every report."""
        self.secrets.add(secret)

    def try_start(self) -> Started:
        """Start the backend with `settings`, unless it was started. It may refuse."""
        if self.started is None:
            self.started = self._call(
                START,
                Wait.START,
                workspace=str(self.workspace),
                options=self.backend.options,
                settings=self.settings,
            )
            self.note("start", str(self.started))
        return self.started

    def start(self) -> Started:
        started = self.try_start()
        must_have_started(started, "the backend starts")
        return started

    def stop(self) -> None:
        """Stop the backend and its driver. A later call starts both anew, in the same world."""
        if self.started is not None:
            self.started = None
            self._call(STOP, Wait.REPLY)
        self.close_driver()

    def close_driver(self) -> None:
        driver, self.driver = self.driver, None
        if driver is not None:
            driver.close(self.seconds(Wait.EXIT))
            for name, log in (("driver.log", driver.stderr), ("protocol.log", driver.transcript)):
                self.attach(name, self.attachments.get(name, "") + log.text())

    @overload
    def call(self, method: Method[Answer], /, **parameters: Any) -> Answer: ...
    @overload
    def call(self, method: str, /, **parameters: Any) -> Any: ...
    def call(self, method: Method[Any] | str, /, **parameters: Any) -> Any:
        """Call the driver, first starting the backend if no step has tried to."""
        if isinstance(method, str):
            method = self.backend.suite.method(method)
        if self.started is None:
            self.start()
        return self._call(method, Wait.REPLY, **parameters)

    def eventually(self, check: Callable[[], Value], wait: Wait = Wait.JOB) -> Value:
        """Repeat `check` while it raises `NotYet`. Any other `Nonconformance` is final."""
        seconds = self.seconds(wait)
        pace = _Pace(self.world, seconds)
        while True:
            # The last look starts after the deadline, so a slow driver is no false failure.
            expired = pace.expired
            try:
                return check()
            except NotYet as unmet:
                if expired:
                    raise unmet.after(seconds) from None
            pace.pause()

    def await_stop(self, has_arrived: Callable[[], bool], wait: Wait) -> None:
        """Note whether a job gets to a phase, for `explore`. Not getting there is no failure."""
        try:
            self.stops_reached.append(self.eventually(has_arrived, wait))
        except Overdue:
            self.stops_reached.append(False)

    def measured(self, latency: float) -> None:
        """Lengthen later dwells to suit a backend that took this many seconds to react."""
        self.latency = max(self.latency, latency)

    def throughout(self, check: Callable[[], object], wait: Wait = Wait.DWELL) -> None:
        """`check` must hold for the whole wait. Only for where no order of events can show it."""
        seconds = max(self.seconds(wait), wait.seconds(1), DWELL_LATENCIES * self.latency)
        pace = _Pace(self.world, seconds)
        while not pace.expired:
            check()
            pace.pause()
        check()

    def _call(self, method: Method[Answer], wait: Wait, /, **parameters: Any) -> Answer:
        declared = self.backend.suite.method(method.name)
        message = declared.parameters(**parameters).model_dump(mode="json", exclude_none=True)
        if self.driver is None:
            self.driver = self._launch_driver()
        result = self.driver.call(method.name, message, self.seconds(wait))
        if isinstance(result, dict) and result.get("down") and method is not STOP:
            self.note(method.name, f"the backend is down: {result['down']}")
            raise Nonconformance(STAYS_UP, str(result["down"]))
        try:
            return cast(Answer, declared.result.model_validate({} if result is None else result))
        except ValidationError as error:
            problem = error.errors()[0]
            member = ".".join(map(str, problem["loc"])) or "result"
            raise HarnessError(
                f"the driver's answer to `{method.name}` is invalid: {member}: {problem['msg']}"
            ) from None


def must_have_started(started: Started, expected: str) -> None:
    if not started.ready:
        raise Nonconformance(expected, f"it did not: {started.reason or 'it gave no reason'}")


class _Pace:
    """Looks again as soon as the fake has news, and less and less often while it has none."""

    def __init__(self, world: RemoteWorld, seconds: float) -> None:
        self._world = world
        self._resumed = time.monotonic()
        self._deadline = self._resumed + seconds
        self._pause = SHORTEST_PAUSE

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def pause(self) -> None:
        # A look may itself write to the journal, which must not count as news.
        self._world.read_news()
        if self._world.gaps:
            raise HarnessError(f"the fake fell short: {self._world.gaps[0]}")
        cost_of_looking = time.monotonic() - self._resumed
        has_news = self._world.read_news(wait=min(max(self._pause, cost_of_looking), LONGEST_PAUSE))
        self._pause = SHORTEST_PAUSE if has_news else min(self._pause * 2, LONGEST_PAUSE)
        self._resumed = time.monotonic()
