"""Forks a pytest for each feature file that it is sent, so imports are done once and none leaks.

Its standard input is the listening socket. A request is a file's path, and the reply a `Result`.
"""

import importlib
import os
import signal
import socket
import sys
import traceback
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import pytest

from mountproof.catalog.backend import Backend, find_backend
from mountproof.catalog.requirements import cases_of
from mountproof.config.options import add_options
from mountproof.run.binding import Binder
from mountproof.run.invocation import run_pytest
from mountproof.run.plan import Plan, Setting
from mountproof.run.worker import Worker
from mountproof.runtime.signals import die_with_parent


class OneFeature:
    """A pytest plugin."""

    def __init__(self, plan: Plan, setting: Setting) -> None:
        self._plan = plan
        self._setting = setting
        self.result = ""

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        add_options(parser.getgroup("mountproof").addoption)

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        config.pluginmanager.register(Binder(self._plan, self._plan.seed))
        config.pluginmanager.register(Worker(self._plan, self._setting, config))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.result = getattr(report, "mountproof_result", self.result)


def main(argument: str, setting_json: str, timeout_scale: str) -> NoReturn:
    die_with_parent()
    backend = find_backend(argument, Path.cwd())
    setting = Setting.model_validate_json(setting_json)
    cases_of(backend.suite)
    for module in (*backend.suite.steps, "pytest_bdd.plugin"):
        importlib.import_module(module)
    listener = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                listener.close()
                _serve(connection, backend, setting, float(timeout_scale))


def _serve(connection: socket.socket, backend: Backend, setting: Setting, scale: float) -> NoReturn:
    try:
        die_with_parent()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        path = Path(os.fsdecode(connection.makefile("rb").read()))
        with path.with_suffix(".log").open("a") as log:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(log.fileno(), stream.fileno())
        backend = replace(backend, own_features=(path,), own_steps=())
        selected = {backend.name: cases_of(backend.suites[-1])}
        plugin = OneFeature(Plan({backend.name: backend}, selected, setting.seed, scale), setting)
        run_pytest([], plugin_objects=[plugin])
        connection.sendall(plugin.result.encode())
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
