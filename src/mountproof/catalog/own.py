"""A vendor's own scenarios and steps: a suite's vocabulary and laws, under the profile `own`."""

import importlib.util
import os
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from mountproof.base.errors import UsageError
from mountproof.base.package import digest
from mountproof.catalog.requirements import feature_files_in
from mountproof.catalog.suite import OWN, Suite


def own_suite(suite: Suite, features: Sequence[Path], steps: Sequence[Path]) -> Suite:
    """Its steps are not the standard scenarios', so they cannot change a standard verdict."""
    for path in (*features, *steps):
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder")
    for path in features:
        if not feature_files_in(path):
            raise UsageError(f"{path}: it holds no file whose name ends in .feature")
    return _derive(suite, _resolved(features), _resolved(steps))


def _resolved(paths: Sequence[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(path.resolve() for path in paths))


@cache
def _derive(suite: Suite, features: tuple[Path, ...], steps: tuple[Path, ...]) -> Suite:
    modules = (*suite.steps, *map(_import_steps, steps))
    return replace(suite, profiles=(OWN,), features=features, steps=modules, laws={})


@cache
def _import_steps(path: Path) -> str:
    name = f"own_steps_{digest(os.fsencode(path))[-12:]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise UsageError(f"{path}: steps must be a Python file whose name ends in .py")
    # Last, so that it can import its neighbours and they replace no library.
    sys.path.append(str(path.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        raise UsageError(f"{path}:{line}: {type(error).__name__}: {error}") from None
    return name
