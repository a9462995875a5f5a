"""`mountproof lint`: check a vendor's feature files and steps, or else the installed suites'."""

from collections.abc import Sequence
from pathlib import Path

from mountproof.base.console import say
from mountproof.base.errors import UsageError
from mountproof.base.exit_status import ExitStatus
from mountproof.catalog.backend import load_backend
from mountproof.catalog.lint import lint_suite
from mountproof.catalog.own import own_suite
from mountproof.catalog.suite import Suite, all_suites, find_suite


def run(paths: Sequence[Path], suite_name: str | None, steps: Sequence[Path]) -> int:
    if paths:
        findings = [line for path in paths for line in _lint_own(path, suite_name, steps)]
    else:
        findings = [line for suite in _chosen(suite_name) for line in lint_suite(suite)]
    say("\n".join(dict.fromkeys(findings)) or "The features and steps are clean.")
    return ExitStatus.USAGE if findings else ExitStatus.PASSED


def _chosen(suite_name: str | None) -> list[Suite]:
    return [find_suite(suite_name)] if suite_name else all_suites()


def _lint_own(path: Path, suite_name: str | None, steps: Sequence[Path]) -> list[str]:
    if path.suffix.lower() == ".toml":
        backend = load_backend(str(path), path).with_own((), steps)
        if backend.own is None:
            raise UsageError(f"{path}: it has no key `features`")
        return list(lint_suite(backend.own))
    if not suite_name and (beside := _backend_file_near(path)):
        backend = load_backend(str(beside), beside)
        return list(lint_suite(own_suite(backend.suite, [path], [*backend.own_steps, *steps])))
    # With nothing to name the suite, it is the one whose vocabulary fits best.
    suites = (own_suite(suite, [path], steps) for suite in _chosen(suite_name))
    return min((list(lint_suite(suite)) for suite in suites), key=len)


def _backend_file_near(path: Path) -> Path | None:
    folders = (path, *path.absolute().parents[:2])
    return next((it / "backend.toml" for it in folders if (it / "backend.toml").is_file()), None)
