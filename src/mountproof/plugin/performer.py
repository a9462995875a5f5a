"""Run scenarios, and hand each one's result to the conductor inside pytest's own reports."""

import contextlib
import ctypes
import fcntl
import signal
from collections.abc import Generator, Iterator
from functools import cached_property, partial

import pytest
from pytest_bdd.parser import Step

from mountproof import laws
from mountproof.backend import Backend
from mountproof.draw import Draw
from mountproof.driver_client import DriverClient
from mountproof.driver_program import driver_program, fork_server_directory
from mountproof.errors import Nonconformance, NotApplicable
from mountproof.plugin.binding import BOUND
from mountproof.plugin.observation import Observation
from mountproof.plugin.plan import Plan, Setting
from mountproof.runtime.fork_server import ForkingKeeper
from mountproof.runtime.keeper import Keeper
from mountproof.trial import Trial
from mountproof.world_client import RemoteWorld

OBSERVATION = pytest.StashKey[Observation]()
REQUEST = pytest.StashKey[pytest.FixtureRequest]()
PR_SET_PDEATHSIG = 1
SEE_BELOW = "see the report of mountproof below"


class Performer:
    def __init__(self, plan: Plan, setting: Setting, config: pytest.Config) -> None:
        self._plan = plan
        self._setting = setting
        self._config = config
        self._forking_keepers: dict[str, ForkingKeeper] = {}
        if hasattr(config, "workerinput"):
            # Left alone, a worker outlives a killed controller by many seconds.
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)

    @cached_property
    def _keeper(self) -> Keeper:
        keeper = Keeper()
        self._config.add_cleanup(keeper.close)
        return keeper

    @pytest.fixture
    def trial(self, request: pytest.FixtureRequest, backend_name: str) -> Iterator[Trial]:
        backend = self._plan.backends[backend_name]
        observation = request.node.stash[OBSERVATION]
        case = observation.case
        if lacking := backend.lacks(case):
            raise NotApplicable(f"the backend has no {' and no '.join(lacking)}")
        with self._turn_of(backend):
            world = RemoteWorld(self._setting.stage, backend.suite.fake, {})
            observation.trial = trial = Trial(
                backend,
                world,
                lambda: self._launch_driver(backend, world),
                runtime=self._setting.stage.runtime,
                seed=f"{self._setting.seed} {case.id}",
                draw=Draw(self._setting.seed, case.requirement.id, case.number),
                timeout_scale=self._plan.timeout_scale(backend),
            )
            yield trial
            observation.wind_up(trial)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if BOUND in item.stash:
            item.stash[OBSERVATION] = Observation(item.stash[BOUND][1])

    def pytest_bdd_before_scenario(self, request: pytest.FixtureRequest) -> None:
        request.node.stash[REQUEST] = request

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """After a failed step the history is cut short, so no law can judge it."""
        try:
            yield
        except NotApplicable:
            self._judge_laws(item)
            raise
        self._judge_laws(item)

    def _judge_laws(self, item: pytest.Item) -> None:
        observation = item.stash.get(OBSERVATION, None)
        if observation is None or (trial := observation.trial) is None:
            return
        if in_force := laws.in_force(trial.backend, observation.case):
            laws.judge(trial, in_force, item.stash[REQUEST].getfixturevalue("history"))

    def pytest_bdd_after_step(self, request: pytest.FixtureRequest, step: Step) -> None:
        if OBSERVATION in request.node.stash:
            request.node.stash[OBSERVATION].step_passed()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        if OBSERVATION not in item.stash:
            return None
        observation = item.stash[OBSERVATION]
        observation.steps_are_over |= call.when == "call"
        if call.excinfo is not None:
            observation.problems.append(call.excinfo.value)
        # pytest's rendering of a traceback is slow, and would show a backend's text unescaped.
        report = pytest.TestReport(
            item.nodeid,
            item.location,
            dict.fromkeys(item.keywords, 1),
            "failed" if call.excinfo else "passed",
            SEE_BELOW if call.excinfo else None,
            call.when,
            duration=call.duration,
            start=call.start,
            stop=call.stop,
        )
        backend, case = item.stash[BOUND]
        vars(report)["mountproof_case"] = [backend, case.id]
        problem = call.excinfo and call.excinfo.value
        is_known = isinstance(problem, Nonconformance) and (
            self._plan.backends[backend].known_failure(case, problem.laws)
        )
        if report.failed and (case.advisory or is_known or isinstance(problem, NotApplicable)):
            # What the gate lets through must not make `-x` skip the rest.
            report.outcome, report.wasxfail = "skipped", "advisory, known or not applicable"
        if call.when == "teardown":
            vars(report)["mountproof_result"] = observation.result().model_dump_json()
            del item.stash[OBSERVATION]
        return report

    def _launch_driver(self, backend: Backend, world: RemoteWorld) -> DriverClient:
        stage = self._setting.stage
        image = self._setting.images.get(backend.name)
        program = driver_program(backend, world, stage, image, self._plan.timeout_scale(backend))
        if backend.file.preload:
            return DriverClient(partial(self._forking_keeper(backend).start, program.environment))
        return DriverClient(lambda streams: stage.start(program, streams, self._keeper))

    def _forking_keeper(self, backend: Backend) -> ForkingKeeper:
        if backend.identity not in self._forking_keepers:
            keeper = ForkingKeeper(fork_server_directory(backend, self._setting.stage))
            self._config.add_cleanup(keeper.close)
            self._forking_keepers[backend.identity] = keeper
        return self._forking_keepers[backend.identity]

    @contextlib.contextmanager
    def _turn_of(self, backend: Backend) -> Iterator[None]:
        if backend.file.parallel:
            yield
            return
        with (self._setting.stage.directory / f"{backend.identity}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
