"""List filters in Google's syntax (AIP-160), checked against a protobuf type."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

from mountproof.fakes.batch.api.errors import ApiError, invalid
from mountproof.fakes.batch.api.messages import Message

MAX_CHARACTERS = 20_000
MAX_DEPTH = 50

Predicate = Callable[[Message], bool]

# Unlike in most languages, OR binds tighter than AND.
_GRAMMAR = r"""
    ?every: some (_AND? some)*
    ?some: term (_OR term)*
    ?term: simple | _NOT simple -> negation
    ?simple: FIELD COMPARATOR VALUE -> restriction | "(" every ")"
    _AND.2: /AND\b/
    _OR.2: /OR\b/
    _NOT.2: /NOT\b|-/
    FIELD: /[A-Za-z]\w*(\.([\w-]+|"[^"]*"))*/
    COMPARATOR: /<=|>=|!=|[<>=:]/
    VALUE: /"(\\.|[^"\\])*"|'[^']*'|[^\s()"'<>=~][^\s()"]*/
    %ignore /\s+/
"""
_COMPARATORS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    ":": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Field:
    read: Callable[[Message], Any]
    """Gives None for a map's missing key."""
    parse: Callable[[str], Any]


def compile_filter(text: str, descriptor: Any) -> Predicate:
    if not text.strip():
        return lambda _: True
    if len(text) > MAX_CHARACTERS:
        raise _refusal(f"It is longer than {MAX_CHARACTERS} characters.")
    if re.search("[\ud800-\udfff]", text):
        raise _refusal("It is not valid Unicode.")
    from lark import UnexpectedInput

    try:
        return _compile(_parser().parse(text), descriptor, MAX_DEPTH)
    except UnexpectedInput as error:
        raise _refusal(f"Syntax error at column {error.column}: {text}") from None


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start="every", parser="lalr")


def _compile(node: Any, descriptor: Any, depth: int) -> Predicate:
    if node.data == "restriction":
        path, comparator, value = map(str, node.children)
        return _restriction(descriptor, _split(path), comparator, _unquote(value))
    if depth == 0:
        raise _refusal(f"It is nested more than {MAX_DEPTH} deep.")
    parts = [_compile(child, descriptor, depth - 1) for child in node.children]
    if node.data == "negation":
        return lambda message: not parts[0](message)
    combine = all if node.data == "every" else any
    return lambda message: combine(part(message) for part in parts)


def _restriction(descriptor: Any, path: list[str], comparator: str, text: str) -> Predicate:
    if comparator == ":" and path == ["labels"]:
        path, text = ["labels", text], "*"
    field = _field(descriptor, path)
    if comparator == ":" and text == "*":
        return lambda message: field.read(message) is not None
    try:
        wanted = field.parse(text)
    except (KeyError, ValueError):
        raise _refusal(f"{'.'.join(path)} cannot be {text!r}.") from None
    compare = _COMPARATORS[comparator]
    if comparator == ":" and isinstance(wanted, str):
        compare = operator.contains

    def holds(message: Message) -> bool:
        found = field.read(message)
        return comparator == "!=" if found is None else compare(found, wanted)

    return holds


def _field(descriptor: Any, path: list[str]) -> Field:
    name, *rest = path
    field = next((each for each in descriptor.fields if _fold(each.name) == _fold(name)), None)
    if field is None:
        raise _refusal(f"{descriptor.name} has no field {name!r}.")
    read, kind = operator.attrgetter(field.name), field.message_type
    if kind and kind.GetOptions().map_entry:
        if len(rest) == 1 and kind.fields_by_name["value"].type == field.TYPE_STRING:
            return Field(lambda message: read(message).get(rest[0]), str)
    elif kind and rest and not field.is_repeated:
        inner = _field(kind, rest)
        return Field(lambda message: inner.read(read(message)), inner.parse)
    elif not rest and not field.is_repeated and (leaf := _leaf(field, read)):
        return leaf
    raise _refusal(f"{'.'.join(path)} cannot be compared.")


def _leaf(field: Any, read: Callable[[Message], Any]) -> Field | None:
    if field.enum_type:
        return Field(read, lambda text: field.enum_type.values_by_name[text.upper()].number)
    if field.message_type and field.message_type.name == "Timestamp":
        return Field(lambda message: read(message).ToDatetime(UTC), _moment)
    parse = {field.TYPE_STRING: str, field.TYPE_INT32: int, field.TYPE_INT64: int}.get(field.type)
    return Field(read, parse) if parse else None


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _split(path: str) -> list[str]:
    return [part.strip('"') for part in re.findall(r'"[^"]*"|[^.]+', path)]


def _unquote(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "\"'" else value


def _fold(name: str) -> str:
    """Fields are written `create_time`, `createTime` and, for tasks, `State`."""
    return name.replace("_", "").lower()


def _refusal(reason: str) -> ApiError:
    return invalid("filter", reason)
