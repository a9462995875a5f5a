"""Lists of objects, in pages that go on from a name."""

import base64
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from mountproof.fakes.batch.api.http import Reply, json_reply
from mountproof.fakes.batch.storage.buckets import Json
from mountproof.fakes.batch.storage.calls import StorageCall
from mountproof.fakes.batch.storage.errors import Unimplemented, invalid
from mountproof.fakes.batch.storage.globs import matcher
from mountproof.fakes.batch.storage.resources import object_json

MAX_PAGE_SIZE = 1000

_ITEM, _PREFIX = "i", "p"
_Entry = tuple[str, str]
"""A name and its kind. With `includeTrailingDelimiter`, one name can be of both kinds."""


def list_objects(call: StorageCall) -> Reply:
    bucket = call.bucket()
    if call.flag("softDeleted") or call.text("filter"):
        raise Unimplemented("lists with softDeleted or filter")
    objects = bucket.below(call.text("prefix"))
    entries, reply = _page(call, _entries(call, sorted(objects)))
    items = [object_json(call, bucket, objects[name]) for name, kind in entries if kind == _ITEM]
    prefixes = [name for name, kind in entries if kind == _PREFIX]
    return _list_reply("storage#objects", reply | {"prefixes": prefixes, "items": items})


def list_reply(call: StorageCall, kind: str, items: dict[str, Json]) -> Reply:
    names = sorted(name for name in items if name.startswith(call.text("prefix")))
    entries, reply = _page(call, ((name, _ITEM) for name in names))
    return _list_reply(kind, reply | {"items": [items[name] for name, _ in entries]})


def _list_reply(kind: str, members: Json) -> Reply:
    """Google leaves out a list that is empty."""
    return json_reply({"kind": kind} | {name: value for name, value in members.items() if value})


def _entries(call: StorageCall, names: list[str]) -> Iterable[_Entry]:
    start, end, glob = call.text("startOffset"), call.text("endOffset"), call.text("matchGlob")
    names = [name for name in names if start <= name and (not end or name < end)]
    entries = (entry for entry, _ in groupby(_folded(call, names)))
    if not glob:
        return entries
    if call.text("delimiter") not in ("", "/"):
        raise invalid("When listing with a glob pattern, the only supported delimiter is '/'.")
    matches = matcher(glob)
    return (entry for entry in entries if matches(entry[0]))


def _folded(call: StorageCall, names: list[str]) -> Iterator[_Entry]:
    delimiter, skipped = call.text("delimiter"), len(call.text("prefix"))
    with_placeholders = call.flag("includeTrailingDelimiter")
    for name in names:
        at = name.find(delimiter, skipped) if delimiter else -1
        folder = name[: at + len(delimiter)] if at >= 0 else ""
        if not folder or (with_placeholders and folder == name):
            yield name, _ITEM
        if folder:
            yield folder, _PREFIX


def _page(call: StorageCall, entries: Iterable[_Entry]) -> tuple[list[_Entry], Json]:
    size = min(call.number("maxResults") or MAX_PAGE_SIZE, MAX_PAGE_SIZE)
    last = _last_entry(call.text("pageToken"))
    page = list(islice((entry for entry in entries if entry > last), size + 1))
    if len(page) <= size:
        return page, {}
    token = base64.urlsafe_b64encode("".join(page[size - 1]).encode()).decode()
    return page[:size], {"nextPageToken": token}


def _last_entry(token: str) -> _Entry:
    try:
        position = base64.urlsafe_b64decode(token).decode()
    except ValueError:
        position = ""
    if token and not position.endswith((_ITEM, _PREFIX)):
        raise invalid("Invalid argument: the page token does not come from a listing.")
    return position[:-1], position[-1:]
