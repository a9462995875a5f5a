"""Run scenarios, and hand each one's result to the controller inside pytest's own reports."""

import contextlib
import fcntl
from collections.abc import Generator, Iterator
from functools import cached_property, partial

import pytest
from pytest_bdd.parser import Step

from mountproof.base.errors import Nonconformance, NotApplicable
from mountproof.catalog.backend import Backend
from mountproof.run import laws
from mountproof.run.binding import BOUND
from mountproof.run.context import Context
from mountproof.run.draw import Draw
from mountproof.run.driver_client import DriverClient
from mountproof.run.driver_program import driver_program, fork_server_directory
from mountproof.run.observation import Observation
from mountproof.run.plan import Plan, Setting
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fork_server import ForkingReaper
from mountproof.runtime.reaper import Reaper
from mountproof.runtime.signals import die_with_parent

OBSERVATION = pytest.StashKey[Observation]()
REQUEST = pytest.StashKey[pytest.FixtureRequest]()
SEE_BELOW = "see the report of mountproof below"


class Worker:
    def __init__(self, plan: Plan, setting: Setting, config: pytest.Config) -> None:
        self._plan = plan
        self._setting = setting
        self._config = config
        self._forking_reapers: dict[str, ForkingReaper] = {}
        if hasattr(config, "workerinput"):
            # Left alone, a worker outlives a killed controller by many seconds.
            die_with_parent()

    @cached_property
    def _reaper(self) -> Reaper:
        reaper = Reaper()
        self._config.add_cleanup(reaper.close)
        return reaper

    @pytest.fixture
    def context(self, request: pytest.FixtureRequest, backend_name: str) -> Iterator[Context]:
        backend = self._plan.backends[backend_name]
        observation = request.node.stash[OBSERVATION]
        case = observation.case
        if lacking := backend.lacks(case):
            raise NotApplicable(f"the backend has no {' and no '.join(lacking)}")
        with self._turn_of(backend):
            world = self._open_world(backend)
            observation.context = context = Context(
                backend,
                world,
                lambda: self._launch_driver(backend, world),
                runtime=self._setting.run_directory.runtime,
                seed=f"{self._setting.seed} {case.id}",
                draw=Draw(self._setting.seed, case.requirement.id, case.number),
                timeout_scale=self._plan.timeout_scale(backend),
            )
            yield context
            observation.wind_up(context)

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
        if observation is None or (context := observation.context) is None:
            return
        if in_force := laws.in_force(context.backend, observation.case):
            laws.judge(context, in_force, item.stash[REQUEST].getfixturevalue("history"))

    def pytest_bdd_after_step(self, request: pytest.FixtureRequest, step: Step) -> None:
        if OBSERVATION in request.node.stash:
            request.node.stash[OBSERVATION].step_passed()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        if OBSERVATION not in item.stash or call.when == "collect":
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

    def _open_world(self, backend: Backend) -> RemoteWorld:
        config = {"containers": "run", "container_images": self._setting.stand_ins[backend.name]}
        suite = backend.suite
        return RemoteWorld(
            self._setting.run_directory, suite.fake, config if suite.runs_containers else {}
        )

    def _launch_driver(self, backend: Backend, world: RemoteWorld) -> DriverClient:
        run_directory = self._setting.run_directory
        image = self._setting.images.get(backend.name)
        program = driver_program(
            backend, world, run_directory, image, self._plan.timeout_scale(backend)
        )
        if backend.file.preload:
            return DriverClient(partial(self._forking_reaper(backend).start, program.environment))
        return DriverClient(lambda streams: run_directory.start(program, streams, self._reaper))

    def _forking_reaper(self, backend: Backend) -> ForkingReaper:
        if backend.identity not in self._forking_reapers:
            reaper = ForkingReaper(fork_server_directory(backend, self._setting.run_directory))
            self._config.add_cleanup(reaper.close)
            self._forking_reapers[backend.identity] = reaper
        return self._forking_reapers[backend.identity]

    @contextlib.contextmanager
    def _turn_of(self, backend: Backend) -> Iterator[None]:
        if backend.file.parallel:
            yield
            return
        with (self._setting.run_directory.directory / f"{backend.identity}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
