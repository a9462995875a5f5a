"""The part of Compute Engine's list filters that we have: comparisons joined by AND."""

import operator
import re
from fnmatch import fnmatchcase
from typing import Any

MAX_FILTER_CHARACTERS = 1000
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISON = re.compile(r"""(\w+) ?(!=|[<>]=?|=) ?["']?([\w*-]+)["']?""")
_FIELDS = ("name", "zone", "guestCpus", "memoryMb", "isSharedCpu")


class UnknownFilter(Exception):
    """It may well be one that Google takes."""


def matching(text: str, resources: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(text) > MAX_FILTER_CHARACTERS:
        raise UnknownFilter(f"of over {MAX_FILTER_CHARACTERS} characters")
    if set(re.findall(r"[^\s()]+", _COMPARISON.sub(" ", text))) - {"AND"}:
        raise UnknownFilter(repr(text))
    comparisons = _COMPARISON.findall(text)
    for field, sign, wanted in comparisons:
        is_number = field in ("guestCpus", "memoryMb") and wanted.isdecimal()
        if field not in _FIELDS or (sign in _ORDERINGS and not is_number):
            raise UnknownFilter(repr(text))
    return [it for it in resources if all(_holds(it, *each) for each in comparisons)]


def _holds(resource: dict[str, Any], field: str, sign: str, wanted: str) -> bool:
    if sign in _ORDERINGS:
        return bool(_ORDERINGS[sign](resource.get(field, 0), int(wanted)))
    return fnmatchcase(str(resource.get(field)).lower(), wanted.lower()) == (sign == "=")
