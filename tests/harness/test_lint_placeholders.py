"""Placeholders are filled in below a step too, so the lint looks there."""

import pytest

from mountproof.catalog.lint import lint_feature

OUTLINE = "Feature: F\nScenario Outline: One\n Then a:\n{}\n Examples:\n | size |\n | 1 |\n"
MISSPELT = ["the examples have no column <sise>"]


@pytest.mark.parametrize(
    ("argument", "findings"),
    [
        ('"""\ncapacity=<sise>\n"""', MISSPELT),
        ("| size | <sise> |", MISSPELT),
        ('"""\ncat <in >out <size>\n"""', []),
    ],
)
def test_a_placeholder_in_a_doc_string_or_table_needs_its_column(argument, findings):
    assert [message for _, message in lint_feature(OUTLINE.format(argument))] == findings
