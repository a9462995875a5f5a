"""Control a run: have it prepared, collect its results, and have them reported."""

import contextlib
import shlex
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil
import pytest

from mountproof.base.console import complain
from mountproof.base.errors import HarnessError, UsageError
from mountproof.base.exit_status import ExitStatus
from mountproof.catalog.backend import Backend
from mountproof.config.options import CERTIFY
from mountproof.config.program import Runtime
from mountproof.report import terminal
from mountproof.report.folder import ReportFolder
from mountproof.report.record import Record
from mountproof.report.result import Outcome, Result
from mountproof.run.plan import Plan, Setting
from mountproof.run.preparation import Images, is_isolated, prepare
from mountproof.runtime.engine import choose_runtime
from mountproof.runtime.signals import ignore_interruptions, interrupt, on_termination

WORKER_EXIT_SECONDS = 15


class Controller:
    def __init__(self, plan: Plan, config: pytest.Config) -> None:
        self._plan = plan
        self._config = config
        self._reports = Path(config.option.reports)
        self._records: dict[str, Record] = {}
        self._running: dict[str, tuple[str, str]] = {}
        self._problems: list[str] = []
        self._collected = self._finished = 0
        self._owns_terminal = config.pluginmanager.has_plugin(CERTIFY)

    def prepare(self) -> Setting:
        on_termination(interrupt)
        option = self._config.option
        try:
            runtime, reason = choose_runtime(option.runtime)
        except HarnessError:
            self._withdraw_reports("container")
            raise
        self._withdraw_reports(runtime)
        if option.numprocesses is None and not option.usepdb:
            option.numprocesses = self._plan.workers()
        terminal.announce(
            self._plan.backends, self._plan.seed, runtime, reason, option.numprocesses
        )
        for record in self._records.values():
            record.isolated = is_isolated(record.backend, runtime)
        terminal.warn_of_exposure(self._records.values())
        backends = self._plan.backends.values()
        prepared = prepare(backends, runtime, self._plan.seed, self._config.add_cleanup)
        self._setting, images, self._started = prepared
        self._record_images(images)
        return self._setting

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if self._owns_terminal and reporter is not None:
            self._config.pluginmanager.unregister(reporter)
            if distributor := self._config.pluginmanager.get_plugin("terminaldistreporter"):
                self._config.pluginmanager.unregister(distributor)
            if session := self._config.pluginmanager.get_plugin("dsession"):
                session.terminal = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["mountproof"] = self._setting.model_dump_json()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from mountproof.run.scheduling import OneAtATime

        return OneAtATime(config, log) if config.option.dist == "load" else None

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._collected = len(ids)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._collected = len(session.items)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._problems.append(f"cannot load the scenarios: {report.longreprtext[-2000:]}")

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._problems.append(f"a bug in mountproof: {excinfo.exconly()}")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Any:
        """The fakes and fork servers have been starting while pytest did."""
        try:
            self._started.result()
        except HarnessError as error:
            self._problems.append(str(error))
            pytest.exit("a daemon did not start")
        return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if key := getattr(report, "mountproof_case", None):
            self._running[report.nodeid] = tuple(key)
        if text := getattr(report, "mountproof_result", None):
            self._finish(report.nodeid, Result.model_validate_json(text))
        elif key is None and report.failed:
            cause = "the worker that ran this scenario died"
            if report.nodeid in self._running:
                self._finish(report.nodeid, Result(outcome=Outcome.ERROR, cause=cause))
            else:
                self._problems.append(f"{report.nodeid}: {cause}")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # xdist also ends a run with this exception when `-x` has seen its failure.
        if excinfo.type is KeyboardInterrupt or "received keyboard-interrupt" in str(excinfo.value):
            self._problems.append("the run was interrupted")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        ignore_interruptions()
        if self._problems:
            _end_workers()
        elif not self._collected:
            complain("the options select no scenario; see `mountproof list`")
            session.exitstatus = ExitStatus.USAGE
            return
        session.exitstatus = self._conclude()

    def _conclude(self) -> ExitStatus:
        records = list(self._records.values())
        failed = any(row.result.message for record in records for row in record.rows if row.gates)
        if self._finished < self._collected and not (failed or self._problems):
            self._problems.append("the run ended before all its scenarios had run")
        try:
            for record in records:
                record.problems = list(dict.fromkeys(self._problems))
                ReportFolder(record.directory).publish(record)
        except (UsageError, OSError) as error:
            complain(f"cannot write the reports: {error}")
            return ExitStatus.HARNESS
        self._config.add_cleanup(lambda: terminal.conclude(records))
        return max(record.gate.status for record in records)

    def _finish(self, nodeid: str, result: Result) -> None:
        backend, case = self._running.pop(nodeid)
        self._records[backend].results[case] = result
        self._finished += 1
        if self._owns_terminal:
            terminal.progress(self._finished, self._collected, self._records[backend], case)

    def _withdraw_reports(self, runtime: Runtime) -> None:
        """Replace earlier reports at once, so that no ending leaves an old green certificate."""
        for backend in self._plan.backends.values():
            self._records[backend.name] = Record(
                backend=backend,
                cases={case.id: case for case in backend.cases},
                directory=self._reports / backend.name,
                runtime=runtime,
                date=datetime.now(UTC).replace(microsecond=0),
                seed=self._plan.seed,
                timeout_scale=self._plan.timeout_scale(backend),
                naming=self._naming(backend),
                command=self._command(backend, runtime),
                problems=["the run has not finished"],
            )
            ReportFolder(self._reports / backend.name).check()
        for record in self._records.values():
            ReportFolder(record.directory).publish(record)

    def _naming(self, backend: Backend) -> list[str]:
        """The options that name it, with the scenarios that the command line adds."""
        option = self._config.option
        own = [f"--features={path}" for path in option.own_features]
        return ["--backend", backend.argument, *own, *(f"--steps={it}" for it in option.steps)]

    def _command(self, backend: Backend, runtime: Runtime) -> str:
        option = self._config.option
        words = ["mountproof", "certify", *self._naming(backend), "--runtime", runtime]
        words += ["--seed", str(self._plan.seed)]
        words += [flag for flag in ("--shuffle", "--mutants") if vars(option)[flag[2:]]]
        values = {
            "--timeout-scale": option.timeout_scale,
            "-m": option.markexpr,
            "-k": option.keyword,
        }
        words += [str(word) for flag, value in values.items() if value for word in (flag, value)]
        return shlex.join(words)

    def _record_images(self, images: Images) -> None:
        if images.fakes is None:
            return
        from mountproof.runtime.images import image_id

        fakes_image = image_id(images.fakes)
        for name, record in self._records.items():
            record.fakes_image = fakes_image
            if name in images.by_backend:
                record.image = image_id(images.by_backend[name])


def _end_workers() -> None:
    """xdist would let each finish its scenario. Their reapers clear up after them."""
    workers = [child for child in psutil.Process().children() if _is_worker(child)]
    doomed = []
    for worker in workers:
        with contextlib.suppress(psutil.Error):
            doomed += worker.children()
            worker.kill()
    psutil.wait_procs(doomed, WORKER_EXIT_SECONDS)


def _is_worker(child: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return not any(word.endswith("reaper_process.py") for word in child.cmdline())
    return False
