"""The lint finds each mistake that would pass in silence."""

from types import ModuleType

import pytest

from mountproof.catalog.lint import lint_definitions, lint_feature
from mountproof.catalog.vocabulary import definitions_in

GOOD = "Scenario: One\n Given a\n Then b\n"
OUTLINE = "Scenario Outline: One\n Then <a>\n Examples:\n | a |\n"


def findings(body):
    return [message for _, message in lint_feature(f"Feature: F\nRule: R\n{body}")]


@pytest.mark.parametrize(
    ("body", "finding"),
    [
        (GOOD + "Rule: Another\n" + GOOD, "a second scenario of this name"),
        ("Scenario: One\n given a\n Then b\n", "keyword is in the wrong case"),
        ("Scenario: One\n Given a\n", "has no Then"),
        ("scenario: One\n", "it has no scenario"),
        (OUTLINE, "no example rows"),
        ("Scenario Outline: One\n Then <a>\n", "no example rows"),
        (OUTLINE.replace("<a>", "<b>") + "| 1 |\n", "no column <b>"),
        ("#DW lines matter\n" + GOOD, "it vanishes"),
        (OUTLINE + r"| X:\new |", "is a newline"),
        (OUTLINE + r"| \\srv\share |", "is one backslash"),
    ],
)
def test_a_mistake_in_a_feature_is_found(body, finding):
    (found,) = findings(body)
    assert finding in found


@pytest.mark.parametrize("row", [r"X:\\new", r"\\\\srv\\share", r"X:\Execute"])
def test_a_correct_feature_is_clean(row):
    assert findings(f"# A remark\n{OUTLINE}| {row} |\n") == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@then('a')\ndef f(): ...\n@then('a')\ndef g(): ...", ["defined twice"]),
        ("@then('a')\ndef f(): ...\n@step('a')\ndef g(): ...", ["defined twice"]),
        ("@then('a')\nasync def f(): ...", ["never be awaited"]),
        ("@then('a')\ndef f(): ...\n@given('a')\ndef g(): ...", []),
    ],
)
def test_a_mistake_in_the_steps_is_found(source, expected):
    module = ModuleType("steps")
    exec(f"from pytest_bdd import given, step, then\n{source}", vars(module))
    found = list(lint_definitions(definitions_in(module)))
    assert all(part in message for part, message in zip(expected, found, strict=True))
