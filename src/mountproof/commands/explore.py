"""`mountproof explore`: random histories against one backend, with the laws as their judge."""

import argparse
import math
import os
import secrets
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from mountproof.base.console import say
from mountproof.base.errors import UsageError
from mountproof.catalog.backend import Backend, find_backend
from mountproof.catalog.grammar import Grammar, History
from mountproof.catalog.suite import all_suites
from mountproof.explore import gherkin
from mountproof.explore.generation import histories
from mountproof.explore.reporting import Reporter
from mountproof.explore.runner import Runner
from mountproof.explore.search import Search
from mountproof.explore.tally import Tally
from mountproof.report import terminal
from mountproof.report.result import Result
from mountproof.run.plan import MAX_WORKERS
from mountproof.run.preparation import is_isolated, prepare
from mountproof.runtime.engine import choose_runtime
from mountproof.runtime.signals import ignore_interruptions, interrupt, on_termination

DEFAULT_MINUTES = 5


def run(given: argparse.Namespace) -> int:
    on_termination(interrupt)
    backend = find_backend(given.backend, Path.cwd())
    grammar = _grammar_of(backend)
    seed = secrets.randbits(32) if given.seed is None else given.seed
    scale = given.timeout_scale or backend.file.timeout_scale
    workers = (
        min(given.workers or _default_workers(backend), MAX_WORKERS) if backend.file.parallel else 1
    )
    runtime, reason = choose_runtime(given.runtime)
    tally = Tally(backend, grammar, seed)
    options = ["--backend", backend.argument, "--runtime", runtime, "--seed", str(seed)]
    options += ["--timeout-scale", f"{scale:g}"] if given.timeout_scale else []
    reporter = Reporter(tally, Path(given.reports), options)
    terminal.announce({backend.name: backend}, seed, runtime, reason, workers)
    if backend.suite.real_service and not is_isolated(backend, runtime):
        say(f"{backend.name} is {backend.suite.exposure}")
    with ExitStack() as cleanup:
        prepared = prepare([backend], runtime, seed, cleanup.callback)
        runner = Runner(backend, prepared.setting, scale)
        cleanup.callback(runner.close)
        prepared.daemons_started.result()

        def run_history(history: History) -> Result:
            return runner.run(gherkin.of_history(grammar, history))

        search = Search(tally, run_history, workers, reporter)
        cleanup.callback(search.close)
        minutes = given.minutes or (math.inf if given.histories else DEFAULT_MINUTES)
        try:
            drawn = islice(histories(grammar, seed), given.histories)
            search.carry_out(drawn, deadline=time.monotonic() + 60 * minutes)
        except KeyboardInterrupt:
            tally.is_interrupted = True
        ignore_interruptions()
    reporter.conclude()
    return tally.status


def _grammar_of(backend: Backend) -> Grammar:
    if backend.suite.grammar is None:
        suites = " and ".join(suite.name for suite in all_suites() if suite.grammar)
        raise UsageError(f"explore is for the suites {suites}, and not {backend.suite.name}")
    capabilities = [name for name, is_on in backend.capabilities.items() if is_on]
    return backend.suite.grammar({*capabilities, *backend.profiles})


def _default_workers(backend: Backend) -> int:
    cores = len(os.sched_getaffinity(0))
    return math.ceil(cores * backend.file.scenarios_per_core)
