"""Jinja templates: the HTML and Markdown reports, generated docs, and what `init` writes."""

import re
import textwrap
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from mountproof.base.text import one_line, shorten, without_ci_commands


def render(name: str, /, **values: Any) -> str:
    return _environment().get_template(f"{name}.jinja").render(values)


def _markdown_code(text: str) -> str:
    """A code span, the one place where Markdown makes no link, mention or markup of anything."""
    line = without_ci_commands(one_line(text)).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line or ' '}`"


def _markdown_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|").replace("<", "&lt;")


def _docstring_prose(text: str, indent: int) -> str:
    escaped = " ".join(text.split()).replace("\\", "\\\\")
    return f"\n{' ' * indent}".join(textwrap.wrap(escaped, 96 - indent))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        cell=_markdown_cell, code=_markdown_code, prose=_docstring_prose, shorten=shorten
    )
    return environment
