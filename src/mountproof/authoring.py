"""All that a step, a law, a suite or a suite's fake imports from mountproof.

docs/authoring.md describes each name. They are loaded on first use, because a fake's container
has no pytest.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest import fixture as fixture  # noqa: PT013
    from pytest_bdd import given as given
    from pytest_bdd import parsers as parsers
    from pytest_bdd import step as step
    from pytest_bdd import then as then
    from pytest_bdd import when as when

    from mountproof.base.errors import HarnessError as HarnessError
    from mountproof.base.errors import Nonconformance as Nonconformance
    from mountproof.base.errors import NotApplicable as NotApplicable
    from mountproof.base.errors import NotYet as NotYet
    from mountproof.base.errors import Overdue as Overdue
    from mountproof.base.limits import Wait as Wait
    from mountproof.catalog.protocol import JOB_METHODS as JOB_METHODS
    from mountproof.catalog.protocol import Method as Method
    from mountproof.catalog.protocol import Parameters as Parameters
    from mountproof.catalog.protocol import Result as Result
    from mountproof.catalog.protocol import State as State
    from mountproof.catalog.suite import Capability as Capability
    from mountproof.catalog.suite import Suite as Suite
    from mountproof.fakes.core.service import OpenWorld as OpenWorld
    from mountproof.fakes.core.service import Service as Service
    from mountproof.fakes.core.world import World as World
    from mountproof.fakes.core.world import WorldConfig as WorldConfig
    from mountproof.fakes.core.world import control as control
    from mountproof.run.context import Context as Context
    from mountproof.run.draw import Draw as Draw
    from mountproof.run.jobs import ENDED as ENDED
    from mountproof.run.jobs import Job as Job
    from mountproof.run.jobs import MarkerFiles as MarkerFiles

JOB_STEPS = "mountproof.steps.job_steps"
"""The module of the shared job vocabulary, for `Suite.steps`."""

_NAMES = {
    "pytest": "fixture",
    "pytest_bdd": "given when then step parsers",
    "mountproof.base.errors": "Nonconformance NotYet Overdue NotApplicable HarnessError",
    "mountproof.base.limits": "Wait",
    "mountproof.run.context": "Context",
    "mountproof.run.draw": "Draw",
    "mountproof.run.jobs": "Job MarkerFiles ENDED",
    "mountproof.catalog.suite": "Suite Capability",
    "mountproof.catalog.protocol": "State Method Parameters Result JOB_METHODS",
    "mountproof.fakes.core.world": "World WorldConfig control",
    "mountproof.fakes.core.service": "Service OpenWorld",
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return ["JOB_STEPS", *_MODULE_OF]
