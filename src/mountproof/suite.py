"""The descriptor through which the harness learns of a suite."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from mountproof.errors import UsageError
from mountproof.package import folder
from mountproof.protocol import Method
from mountproof.runtime.program import Program, Runtime

Law = Callable[[Any], None]
"""A pure function of a scenario's history. It raises `NotYet` while clean-up may still mend it."""


@dataclass(frozen=True)
class Capability:
    """Something that a correct backend may lack. Scenarios that use it are tagged `@needs-NAME`."""

    name: str
    summary: str
    default: bool
    """False for vocabulary that came after a release, whose drivers do not know it."""


@dataclass(frozen=True)
class Check:
    """One line of `mountproof doctor`."""

    subject: str
    ok: bool
    remedy: str


@dataclass(frozen=True)
class Launch:
    """What `mountproof fake SUITE -- COMMAND` is asked to run, and against which world."""

    command: Sequence[str]
    runtime: Runtime
    workspace: Path
    environment: dict[str, str]


@dataclass(frozen=True, eq=False)
class Suite:
    """`steps/NAME/suite.py` holds one, called `SUITE`. Its features are in `features/NAME/`."""

    name: str
    summary: str
    """What a backend of this suite is: "a workload manager"."""
    prefix: str
    """Of its requirement ids."""
    profiles: tuple[str, ...]
    reference: str
    fake: str
    """The package under `fakes/`."""
    world_file: type[BaseModel]
    methods: tuple[Method[Any], ...]
    """Every method of its drivers, the shared ones too. It may extend their messages."""
    steps: tuple[str, ...]
    """Modules of steps and fixtures. A later module's fixture replaces an earlier one's."""
    laws: Mapping[str, Law] = field(default_factory=dict)
    """By the id of each `@law` rule. They judge the snapshots that the fixture `history` takes."""
    capabilities: tuple[Capability, ...] = ()
    network: Literal["none", "fake", "host"] = "fake"
    """Whose loopback a backend's container gets: its own, the fake's, or the host's."""
    launch: Callable[[Launch], Program] | None = None
    """How `mountproof fake` runs a command, if not as it stands on the host."""
    local_checks: Callable[[], Iterable[Check]] = tuple
    """What the suite needs of a machine under the process runtime."""

    @property
    def features(self) -> Path:
        return folder("features") / self.name.replace("-", "_")

    def method(self, name: str) -> Method[Any]:
        return next(method for method in self.methods if method.name == name)


@cache
def suite_names() -> list[str]:
    packages = pkgutil.iter_modules([str(folder("steps"))])
    return sorted(
        package.name.replace("_", "-")
        for package in packages
        if (folder("steps") / package.name / "suite.py").exists()
    )


def find_suite(name: str) -> Suite:
    package = name.strip().lower().replace("-", "_")
    if package.replace("_", "-") not in suite_names():
        raise UsageError(f"no suite is called {name!r}; there are {', '.join(suite_names())}")
    suite: Suite = importlib.import_module(f"mountproof.steps.{package}.suite").SUITE
    return suite


def all_suites() -> list[Suite]:
    return [find_suite(name) for name in suite_names()]
