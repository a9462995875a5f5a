"""Find the mistakes in features and steps that pass in silence: `python -m mountproof.lint`."""

import inspect
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from gherkin.parser import Parser
from pytest_bdd.steps import StepFunctionContext

from mountproof import catalog
from mountproof.console import say
from mountproof.errors import HarnessError
from mountproof.suite import Suite, all_suites
from mountproof.vocabulary import definitions_of, matching

Node = dict[str, Any]
Finding = tuple[int, str]

STEP_AS_PROSE = re.compile(r"\s*(given|when|then|and|but) ", re.I)
# No space at either end, which would be a shell's `<in >out`.
PLACEHOLDER = re.compile(r"<(?! )([\w -]+)(?<! )>")


def lint_feature(text: str) -> Iterator[Finding]:
    lines = text.split("\n")
    document: Any = Parser().parse(text)
    nodes = list(_nodes(document["feature"]))
    names: Counter[str] = Counter()
    for node in nodes:
        line = node["location"]["line"]
        if "examples" in node:
            names[node["name"]] += 1
            if names[node["name"]] > 1:
                yield line, "a second scenario of this name, which hides the first"
            yield from _lint_scenario(node)
        if "steps" in node and any(map(STEP_AS_PROSE.match, node["description"].split("\n"))):
            yield line, "a step's keyword is in the wrong case, so the step is only a description"
        if node.get("children") == []:
            yield line, "nothing below this runs: it has no scenario"
    for comment in document["comments"]:
        if re.match(r"\s*#[A-Za-z]", comment["text"]):
            yield comment["location"]["line"], "this is a comment, so it vanishes; write `# `"
    for row in (row for node in nodes for row in _table_rows(node)):
        yield from _lint_row(row["location"]["line"], lines[row["location"]["line"] - 1])


def lint_definitions(definitions: Sequence[StepFunctionContext]) -> Iterator[str]:
    for at, definition in enumerate(definitions):
        name = definition.parser.name
        function = definition.step_func
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            yield f"the step {name!r} is async, and would never be awaited"
        for other in definitions[:at]:
            kinds = {definition.type, other.type}
            if other.parser.name == name and (None in kinds or len(kinds) == 1):
                yield f"the step {name!r} is defined twice"


def lint_suite(suite: Suite) -> Iterator[str]:
    for path in catalog.feature_files(suite):
        for line, message in lint_feature(path.read_text(catalog.ENCODING)):
            yield f"{catalog.file_name(suite, path)}:{line}: {message}"
    definitions = definitions_of(suite)
    yield from (f"{suite.name}: {message}" for message in lint_definitions(definitions))
    try:
        yield from _lint_cases(suite, definitions)
    except HarnessError as error:
        yield str(error)


def _lint_cases(suite: Suite, definitions: Sequence[StepFunctionContext]) -> Iterator[str]:
    cases = catalog.cases(suite)
    for name, count in Counter(case.name for case in cases).items():
        if count > 1:
            yield f"{suite.name}: {count} scenarios are called {name!r}"
    stated = {requirement.id for requirement in catalog.requirements(suite) if requirement.law}
    for law in sorted(stated ^ set(suite.laws)):
        yield f"{suite.name}: the law {law} needs both a rule tagged @law and a function"
    general = {catalog.ADVISORY, catalog.SLOW, catalog.LAW}
    general |= {catalog.NEEDS + capability.name for capability in suite.capabilities}
    for case in cases:
        known = {case.requirement.id, case.requirement.profile, *general}
        for tag in case.tags - known:
            yield f"{case.file}:{case.template.line_number}: the tag @{tag} means nothing here"
        for step in case.steps:
            if (count := len(matching(definitions, step))) != 1:
                yield f"{case.file}:{step.line_number}: {count} definitions match {step.name!r}"


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("children", ()):
        yield from _nodes(next(iter(child.values())))


def _lint_scenario(scenario: Node) -> Iterator[Finding]:
    line, tables = scenario["location"]["line"], scenario["examples"]
    if not any(step["keywordType"] == "Outcome" for step in scenario["steps"]):
        yield line, "the scenario has no Then, so it checks nothing"
    is_outline = tables or scenario["keyword"] in ("Scenario Outline", "Scenario Template")
    if is_outline and not (tables and all(table["tableBody"] for table in tables)):
        yield line, "the outline has no example rows, so it runs once with its placeholders"
        return
    for table in tables:
        columns = {cell["value"] for cell in table["tableHeader"]["cells"]}
        for step in scenario["steps"]:
            for name in _placeholders(step) - columns:
                yield step["location"]["line"], f"the examples have no column <{name}>"


def _placeholders(step: Node) -> set[str]:
    rows = step.get("dataTable", {}).get("rows", ())
    cells = [cell["value"] for row in rows for cell in row["cells"]]
    texts = [step["text"], step.get("docString", {}).get("content", ""), *cells]
    return {name for text in texts for name in PLACEHOLDER.findall(text)}


def _table_rows(node: Node) -> Iterator[Node]:
    for table in node.get("examples", ()):
        yield from table["tableBody"]
    for step in node.get("steps", ()):
        yield from step.get("dataTable", {}).get("rows", ())


def _lint_row(line: int, row: str) -> Iterator[Finding]:
    if re.search(r"[A-Za-z]:\S*(?<!\\)\\n", row):
        yield line, r"in a table `\n` is a newline; write `\\n` in a path"
    if re.search(r"[|\s\"]\\\\[^\\]", row):
        yield line, r"in a table `\\` is one backslash; write four to start a UNC path"


def main() -> int:
    findings = list(dict.fromkeys(line for suite in all_suites() for line in lint_suite(suite)))
    say("\n".join(findings) or "The features and steps are clean.")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
