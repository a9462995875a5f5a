"""Write the generated pages of the docs into a folder, for `tox -e docs`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from mountproof.catalog.backend import find_backend
from mountproof.catalog.requirements import Requirement, requirements_of
from mountproof.catalog.suite import Suite, shipped_suites
from mountproof.catalog.vocabulary import vocabulary_of
from mountproof.commands.schema import schema_text
from mountproof.report import templates


def pages() -> dict[str, str]:
    suites = shipped_suites()
    requirements = {suite.name: list(_requirements(suite)) for suite in suites}
    steps = {suite.name: vocabulary_of(suite) for suite in suites}
    return {
        "requirements.md": templates.render("requirements.md", suites=requirements),
        "steps.md": templates.render("steps.md", suites=steps),
        "certificate.schema.json": schema_text("certificate") + "\n",
        **{f"driver-{suite.name}.schema.json": schema_text(suite.name) + "\n" for suite in suites},
    }


def _requirements(suite: Suite) -> Iterator[tuple[Requirement, list[str]]]:
    mutants = find_backend(suite.reference, Path.cwd()).mutants
    for requirement in requirements_of(suite):
        yield requirement, [name for name in mutants if mutants[name] == requirement.id]


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in pages().items():
        (directory / name).write_text(text, "utf-8")
