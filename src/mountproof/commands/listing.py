"""`mountproof list`: what there is to run."""

import importlib
from collections.abc import Iterable, Iterator

from mountproof.base.console import say
from mountproof.catalog.backend import Backend, all_shipped
from mountproof.catalog.requirements import requirements_of
from mountproof.catalog.suite import Suite, all_suites, find_suite
from mountproof.catalog.vocabulary import vocabulary_of

Table = Iterator[tuple[str, ...]]


def run(topics: Iterable[str], suite_name: str | None) -> int:
    suites = [find_suite(suite_name)] if suite_name else all_suites()
    for topic in topics:
        rows = [row for suite in suites for row in TABLES[topic](suite)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        say(f"{topic.capitalize()}")
        for row in rows:
            cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
            say(f"  {'  '.join(cells)}".rstrip())
    return 0


def _suites(suite: Suite) -> Table:
    yield suite.name, suite.prefix, f"certifies {suite.summary}"


def _profiles(suite: Suite) -> Table:
    for profile in suite.profiles:
        binding = [r for r in requirements_of(suite) if r.profile == profile and not r.advisory]
        yield suite.name, profile, f"{len(binding)} requirements"


def _capabilities(suite: Suite) -> Table:
    for each in suite.capabilities:
        yield suite.name, each.name, f"{'on' if each.default else 'off'} by default", each.summary


def _requirements(suite: Suite) -> Table:
    for requirement in requirements_of(suite):
        advisory = " (advisory)" if requirement.advisory else ""
        law = " (law)" if requirement.law else ""
        yield requirement.id, requirement.profile, requirement.title + advisory + law


def _steps(suite: Suite) -> Table:
    for entry in vocabulary_of(suite):
        yield suite.name, f"{entry.keyword} {entry.pattern}"
        notes = [entry.meaning] * bool(entry.meaning) + ["For example:"]
        yield from (("", f"    {line}") for line in notes)
        yield from (("", f"      {line}") for line in entry.example.splitlines())


def _backends(suite: Suite) -> Table:
    for backend in _shipped_for(suite):
        kind = "self-test" if backend.file.self_test else "real"
        yield backend.name, suite.name, kind, backend.file.description


def _mutants(suite: Suite) -> Table:
    for backend in _shipped_for(suite):
        for name, requirement in backend.mutants.items():
            variant = importlib.import_module(str(backend.file.mutants)).mutant.classes[name]
            yield f"{backend.name}+{name}", requirement, (variant.__doc__ or "").partition("\n")[0]


def _shipped_for(suite: Suite) -> list[Backend]:
    return [backend for backend in all_shipped() if backend.suite is suite]


TABLES = {
    "suites": _suites,
    "profiles": _profiles,
    "capabilities": _capabilities,
    "requirements": _requirements,
    "steps": _steps,
    "backends": _backends,
    "mutants": _mutants,
}
