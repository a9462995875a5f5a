"""Find the mistakes in features and steps that pass in silence."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from inspect import Parameter
from pathlib import Path
from typing import Any

from gherkin.errors import CompositeParserException
from gherkin.parser import Parser
from pytest_bdd.exceptions import GherkinParseError
from pytest_bdd.parser import Step
from pytest_bdd.steps import StepFunctionContext

from mountproof.base.errors import UsageError
from mountproof.base.limits import MAX_FEATURE_BYTES, MIB
from mountproof.base.text import shorten
from mountproof.catalog.requirements import (
    ADVISORY,
    ENCODING,
    LAW,
    NEEDS,
    SLOW,
    Requirement,
    cases_of,
    feature_files,
    file_name,
    requirements_of,
)
from mountproof.catalog.suite import OWN, Suite, all_suites
from mountproof.catalog.vocabulary import definitions_of, matching, readable
from mountproof.config.toml_file import suggestion

Node = dict[str, Any]
Finding = tuple[int, str]

STEP_AS_PROSE = re.compile(r"\s*(given|when|then|and|but) ", re.I)
# No space at either end, which would be a shell's `<in >out`.
PLACEHOLDER = re.compile(r"<(?! )([\w -]+)(?<! )>")
NOT_GHERKIN = "this is not Gherkin here (keywords start with a capital)"


class Unreadable(Exception):
    """A line, and why the file is no feature file."""


def lint_feature(text: str) -> Iterator[Finding]:
    lines = text.split("\n")
    document = _parse(text)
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
        code = function.__code__
        place = f"{file_name(Path(code.co_filename))}:{code.co_firstlineno}"
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            yield f"{place}: the step {name!r} is async, and would never be awaited"
        for other in definitions[:at]:
            kinds = {definition.type, other.type}
            if other.parser.name == name and (None in kinds or len(kinds) == 1):
                yield f"{place}: the step {name!r} is defined twice"


def lint_suite(suite: Suite) -> Iterator[str]:
    """Each finding starts with its file and line."""
    is_readable = True
    for path in feature_files(suite):
        try:
            findings = sorted(lint_feature(_read(path)))
        except Unreadable as cause:
            findings, is_readable = [cause.args], False
        yield from (f"{file_name(path)}:{line}: {message}" for line, message in findings)
    definitions = definitions_of(suite)
    yield from lint_definitions(definitions)
    try:
        yield from _lint_cases(suite, definitions) if is_readable else ()
    except UsageError as error:
        yield str(error)
    except GherkinParseError as error:
        yield f"{file_name(Path(error.filename))}:{error.line}: {error.message}"


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FEATURE_BYTES:
            raise Unreadable(1, f"larger than the limit of {MAX_FEATURE_BYTES // MIB} MiB")
        return path.read_text(ENCODING)
    except OSError as error:
        raise Unreadable(1, error.strerror) from None
    except UnicodeDecodeError:
        raise Unreadable(1, "not UTF-8; save it as UTF-8") from None


def _parse(text: str) -> Node:
    try:
        document: Any = Parser().parse(text)
    except CompositeParserException as errors:
        first: Any = errors.errors[0]
        found = re.search(r"got '.*'|unexpected end of file", str(first), re.S)
        cause = f"{NOT_GHERKIN}: {found[0]}" if found else str(first).partition(": ")[2]
        raise Unreadable(first.location["line"], shorten(cause, 200)) from None
    if not document.get("feature"):
        raise Unreadable(1, "it has no line that starts with `Feature:`")
    return dict(document)


def _lint_cases(suite: Suite, definitions: Sequence[StepFunctionContext]) -> Iterator[str]:
    general = {ADVISORY, SLOW, LAW}
    general |= {NEEDS + capability.name for capability in suite.capabilities}
    names: set[str] = set()
    for case in cases_of(suite):
        place = f"{case.file}:{case.template.line_number}"
        if case.name in names:
            yield f"{place}: another scenario is also called {case.name!r}"
        names.add(case.name)
        yield from (f"{place}: {message}" for message in _lint_rule(suite, case.requirement))
        for tag in sorted(case.tags - {case.requirement.id, case.requirement.profile, *general}):
            hint = suggestion(tag, sorted(general))
            if OWN in case.tags and not hint:
                hint = f"; your own scenarios always have the profile {OWN}"
            yield f"{place}: the tag @{tag} means nothing here{hint}"
        for step in case.steps:
            if problem := _lint_step(definitions, step):
                yield f"{case.file}:{step.line_number}: {problem}"
    for law in sorted(suite.laws.keys() - {it.id for it in requirements_of(suite) if it.law}):
        yield f"{suite.name}: the law {law} has a function, and no rule tagged @law"


def _lint_rule(suite: Suite, rule: Requirement) -> Iterator[str]:
    if rule.law and rule.id not in suite.laws:
        yield f"the law {rule.id} has no function among its suite's `laws`"
    for other in all_suites() if rule.profile == OWN else ():
        if rule.id.startswith(f"{other.prefix}-"):
            yield (
                f"the id {rule.id} clashes with those of the suite {other.name}, which owns the "
                f"prefix {other.prefix}; choose one of your own, such as ACME-001"
            )


def _lint_step(definitions: Sequence[StepFunctionContext], step: Step) -> str | None:
    found = matching(definitions, step)
    if len(found) != 1:
        patterns = [] if found else [readable(each.parser.name) for each in definitions]
        hint = suggestion(step.name, patterns) or "; see `mountproof list steps`"
        return f"{len(found)} definitions match {step.name!r}{hint}"
    parameters = inspect.signature(found[0].step_func).parameters
    for argument in ("docstring", "datatable"):
        is_required = argument in parameters and parameters[argument].default is Parameter.empty
        if is_required and getattr(step, argument) is None:
            return f"the step {step.name!r} needs a {argument} below it"
    return None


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
