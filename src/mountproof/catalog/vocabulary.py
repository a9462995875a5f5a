"""The step definitions that a suite's scenarios can use."""

import importlib
import inspect
import re
from collections.abc import Iterable
from textwrap import indent
from types import ModuleType
from typing import NamedTuple

from pytest_bdd.parser import Step
from pytest_bdd.steps import StepFunctionContext, StepNamePrefix, step_function_context_registry

from mountproof.catalog.grammar import PlannedJob, Stop
from mountproof.catalog.requirements import cases_of
from mountproof.catalog.suite import Suite


class Entry(NamedTuple):
    keyword: str
    pattern: str
    meaning: str
    example: str
    """Its shortest use in the suite, as Gherkin."""


def definitions_in(module: ModuleType) -> list[StepFunctionContext]:
    fixtures = (v for k, v in vars(module).items() if k.startswith(StepNamePrefix.step_def.value))
    return [step_function_context_registry[inspect.unwrap(fixture)] for fixture in fixtures]


def definitions_of(suite: Suite) -> list[StepFunctionContext]:
    return [each for name in suite.steps for each in definitions_in(importlib.import_module(name))]


def matching(definitions: Iterable[StepFunctionContext], step: Step) -> list[StepFunctionContext]:
    return [
        definition
        for definition in definitions
        if definition.type in (None, step.type) and definition.parser.is_matching(step.name)
    ]


def readable(pattern: str) -> str:
    """`{name}` stands for a value, `(a|b)` for a choice, and `(a)?` for what may be left out."""
    if "(?" not in pattern:
        return re.sub(r"\{(\w+):\w+\}", r"{\1}", pattern)
    while group := re.search(r"\(\?(?:P<(\w+)>|:)([^()]*)\)", pattern):
        name, inner = group.groups()
        is_open = name and re.search(r"[\\.*+\[]", inner)
        shown = f"{{{name}}}" if is_open else f"\0{inner}\1"
        pattern = pattern[: group.start()] + shown + pattern[group.end() :]
    return re.sub(r"\|\)", ")?", pattern.replace("\0", "(").replace("\1", ")"))


def vocabulary_of(suite: Suite) -> list[Entry]:
    steps = {step.name: step for case in cases_of(suite) for step in case.steps}.values()
    explored = _explored_steps(suite)
    entries = []
    for definition in definitions_of(suite):
        keyword, pattern = (definition.type or "any").capitalize(), readable(definition.parser.name)
        meaning = " ".join((inspect.getdoc(definition.step_func) or "").split())
        uses = [_as_gherkin(step) for step in steps if matching([definition], step)]
        uses = uses or [it for it in explored if definition.parser.is_matching(it.split(" ", 1)[1])]
        unused = f"{keyword.replace('Any', 'When')} {pattern}"
        entries.append(Entry(keyword, pattern, meaning, min(uses, key=len, default=unused)))
    return entries


def _explored_steps(suite: Suite) -> list[str]:
    """Some steps are used only by `explore`."""
    if not suite.grammar:
        return []
    grammar = suite.grammar([*suite.profiles, *(each.name for each in suite.capabilities)])
    stops = tuple(Stop(phase, tuple(actions)) for phase, actions in grammar.actions.items())
    return list(grammar.steps((PlannedJob(stops=stops),)))


def _as_gherkin(step: Step) -> str:
    lines = [f"{step.type.capitalize()} {step.name}"]
    if step.docstring is not None:
        lines.append(indent(f'"""\n{step.docstring}\n"""', "  "))
    for row in step.datatable.raw() if step.datatable else ():
        lines.append("  | " + " | ".join(str(cell).replace("\\", "\\\\") for cell in row) + " |")
    return "\n".join(lines)
