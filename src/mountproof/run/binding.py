"""Turn the catalog's scenarios into pytest items, with each suite's steps scoped to that suite."""

import importlib
import random
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from types import ModuleType
from typing import Any

import pytest
from pytest_bdd import scenario
from pytest_bdd.parser import ScenarioTemplate
from pytest_bdd.scenario import make_python_name

from mountproof.catalog.requirements import ADVISORY, ENCODING, LAW, SLOW, Case, cases_of
from mountproof.catalog.suite import OWN, Suite, all_suites
from mountproof.run.plan import Plan

BOUND = pytest.StashKey[tuple[str, Case]]()
"""An item's backend, by name, and its case."""


class Scenarios:
    """Stands in a test module for all the scenarios of the run."""


class SuiteModule(pytest.Module):
    """A module made in memory, of one suite's steps and scenarios."""

    def __init__(self, *, contents: ModuleType, **node: Any) -> None:
        super().__init__(**node)
        self._contents = contents

    def _getobj(self) -> ModuleType:
        # pytest has no public way to collect a module that is not a file.
        return self._contents


class Binder:
    def __init__(self, plan: Plan, seed: int) -> None:
        self._plan = plan
        self._seed = seed
        self._suites = list(
            dict.fromkeys(suite for it in plan.backends.values() for suite in it.suites)
        )
        self._cases: dict[str, list[Case]] = {}

    def pytest_configure(self, config: pytest.Config) -> None:
        tags = {tag for suite in self._suites for case in cases_of(suite) for tag in case.tags}
        # `-m` may also name what belongs to a suite that does not run.
        for suite in set(all_suites() if config.option.markexpr else ()) - set(self._suites):
            tags.update(suite.profiles, re.findall(rf"{suite.prefix}-\d+", config.option.markexpr))
        for tag in sorted(tags | {ADVISORY, SLOW, LAW, OWN}):
            config.addinivalue_line("markers", tag)

    def pytest_pycollect_makeitem(self, collector: pytest.Collector, obj: object) -> Any:
        if not isinstance(obj, Scenarios):
            return None
        return [
            SuiteModule.from_parent(
                collector,
                path=collector.path,
                name=name,
                nodeid=f"{collector.nodeid}::{name}",
                contents=self._module_of(suite),
            )
            for at, suite in enumerate(self._suites)
            for name in [f"{OWN}-{at}" if OWN in suite.profiles else suite.name]
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        for item in items:
            if isinstance(item, pytest.Function) and item.originalname in self._cases:
                self._identify(item)
        if config.option.shuffle:
            random.Random(self._seed).shuffle(items)
        else:
            if hasattr(config, "workerinput"):
                _spread_topics(items)
            items.sort(key=lambda item: item.get_closest_marker(SLOW) is None)

    def _identify(self, item: pytest.Function) -> None:
        parameters = item.callspec.params
        # pytest-bdd tells which row of an outline an item is in no other way.
        example = parameters.get("_pytest_bdd_example", {})
        case = next(case for case in self._cases[item.originalname] if case.example == example)
        item.add_marker(case.requirement.profile)
        item.stash[BOUND] = (str(parameters["backend_name"]), case)

    def _module_of(self, suite: Suite) -> ModuleType:
        module = ModuleType(f"mountproof.features.{suite.name}")
        for name in suite.steps:
            contents = vars(importlib.import_module(name))
            vars(module).update({key: contents[key] for key in contents if key[:2] != "__"})
        for _, group in groupby(cases_of(suite), key=lambda case: id(case.template)):
            rows = list(group)
            backends = [
                name for name in self._plan.backends if set(rows) & set(self._plan.selected[name])
            ]
            if backends:
                name = "test_" + make_python_name(
                    f"{rows[0].requirement.id} {rows[0].template.name}"
                )
                while name in self._cases:
                    name += "_"
                self._cases[name] = rows
                setattr(module, name, _bind(rows[0].template, backends))
        return module


def _spread_topics(items: list[pytest.Item]) -> None:
    """Neighbours tend all to wait, or all to compute. Mixed, they keep the cores busy."""
    topics = defaultdict(list)
    for item in items:
        topics[item.stash[BOUND][1].file if BOUND in item.stash else None].append(item)
    place = {item: at / len(topic) for topic in topics.values() for at, item in enumerate(topic)}
    items.sort(key=place.__getitem__)


def _bind(template: ScenarioTemplate, backends: list[str]) -> Callable[..., None]:
    # Asking for `context` here makes a world that cannot be opened a set-up error.
    @scenario(template.feature.filename, template.name, encoding=ENCODING)
    def run(context: object, backend_name: str) -> None:
        """The steps are the test."""

    bound: Callable[..., None] = pytest.mark.parametrize("backend_name", backends)(run)
    return bound
