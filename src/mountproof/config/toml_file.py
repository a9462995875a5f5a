"""Read a user's TOML file into a model, or say in one message what is wrong with it."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from mountproof.base.errors import UsageError
from mountproof.base.limits import MAX_TOML_BYTES, MAX_TOML_DEPTH, MAX_TOML_DOTS, MIB

Model = TypeVar("Model", bound=BaseModel)
MAX_PROBLEMS_SHOWN = 5
TOO_DEEP = f"keys or values are nested too deeply; the limit is {MAX_TOML_DEPTH} levels"
# Closing quotes are optional, so that an unfinished string is not scanned again from each quote.
STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\.|""?(?!"))*+"{0,5}'
    r"|'''(?:[^']|''?(?!'))*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.S,
)
LONG_KEY = re.compile(rf"(?:\.[\w \t-]*+){{{MAX_TOML_DEPTH}}}")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TOML_BYTES + 1)
        if len(content) > MAX_TOML_BYTES:
            raise UsageError(f"{path}: larger than the limit of {MAX_TOML_BYTES // MIB} MiB")
        text = content.decode("utf-8-sig")
        _check_keys(text, path)
        table = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8, which TOML requires; save it as UTF-8") from None
    except RecursionError:
        raise UsageError(f"{path}: {TOO_DEEP}") from None
    except ValueError as error:
        raise UsageError(f"{path}: invalid TOML: {error}{_quote_line(text, error)}") from None
    if _depth(table) > MAX_TOML_DEPTH:
        raise UsageError(f"{path}: {TOO_DEEP}")
    return table


def validate(model: type[Model], table: dict[str, Any], path: Path) -> Model:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        # A misspelt key also leaves one missing; the misspelling is the cause, so it goes first.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        described = [_describe(problem, model) for problem in problems[:MAX_PROBLEMS_SHOWN]]
        raise UsageError(f"{path}: {'; '.join(described)}") from None


def suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f" (did you mean `{close[0]}`?)" if close else ""


def _check_keys(text: str, path: Path) -> None:
    """Before parsing, whose time and memory grow with the square of a key's parts."""
    bare = STRING_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)
    if bare.count(".") > MAX_TOML_DOTS:
        raise UsageError(f"{path}: its keys have more than the limit of {MAX_TOML_DOTS:,} dots")
    if long_key := LONG_KEY.search(bare):
        line = bare.count("\n", 0, long_key.start()) + 1
        raise UsageError(f"{path}: line {line}: {TOO_DEEP}")


def _depth(table: dict[str, Any]) -> int:
    depth = 0
    level: list[Any] = [table]
    while level:
        depth += 1
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for each in members for inner in each if isinstance(inner, dict | list)]
    return depth


def _quote_line(text: str, error: ValueError) -> str:
    """The parser gives only a position; the line shows which key is meant."""
    position = re.search(r"at line (\d+)", str(error))
    lines = text.split("\n") if position else text.strip().split("\n")
    return f": {lines[int(position[1]) - 1 if position else -1].strip()[:200]}"


def _describe(problem: ErrorDetails, model: type[BaseModel]) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if problem["type"] == "extra_forbidden":
        known = [name for name in _key_names(model) if name != problem["loc"][-1]]
        return f"unknown key `{key}`{suggestion(str(problem['loc'][-1]), known)}"
    if problem["type"] == "missing":
        return f"key `{key}` is missing"
    message = problem["msg"].removeprefix("Value error, ")
    return f"key `{key}`: {message}" if key else message


def _key_names(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    tables = [schema, *schema.get("$defs", {}).values()]
    return [name for table in tables for name in table.get("properties", {})]
