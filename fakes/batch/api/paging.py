"""Pages that neither skip nor repeat an item when others come and go between calls."""

import base64
import zlib
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from mountproof.fakes.batch.api.errors import invalid
from mountproof.fakes.batch.api.messages import Message

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000
# Clients refuse a gRPC reply over 4 MiB unless they raise their limit.
MAX_PAGE_BYTES = 3 << 20

Item = TypeVar("Item")


class Index(Generic[Item]):
    """Items in the order of their keys."""

    def __init__(self) -> None:
        self.items: dict[str, Item] = {}
        self._keys: list[str] = []

    def add(self, key: str, item: Item) -> None:
        if key not in self.items:
            insort(self._keys, key)
        self.items[key] = item

    def remove(self, key: str) -> None:
        if self.items.pop(key, None) is not None:
            del self._keys[bisect_left(self._keys, key)]

    def after(self, key: str, descending: bool = False) -> Iterator[tuple[str, Item]]:
        """Go on from a key, which may be gone by now. An empty one starts at the beginning."""
        keys = self._keys
        if descending:
            positions = range((bisect_left(keys, key) if key else len(keys)) - 1, -1, -1)
        else:
            positions = range(bisect_right(keys, key), len(keys))
        return ((keys[position], self.items[keys[position]]) for position in positions)


def numbered_after(
    key: str, count: int, item: Callable[[int], Item], descending: bool = False
) -> Iterator[tuple[str, Item]]:
    """`Index.after` for a list that only grows."""
    if key and not (key.isdecimal() and len(key) < 10 and int(key) < count):
        raise invalid("page_token", "It names no item.")
    if descending:
        positions = range((int(key) if key else count) - 1, -1, -1)
    else:
        positions = range(int(key) + 1 if key else 0, count)
    return ((str(position), item(position)) for position in positions)


class Pager:
    def page(
        self, request: Message, found: Iterable[tuple[str, Message]]
    ) -> tuple[list[Message], str]:
        """One page, and the token of the next, which holds a key and the query it continues."""
        page, key = _take_page(found, request.page_size)
        position = f"{_query_digest(request)}{key}" if key else ""
        return page, base64.urlsafe_b64encode(position.encode()).decode()


def _take_page(found: Iterable[tuple[str, Message]], page_size: int) -> tuple[list[Message], str]:
    """One page, and its last key if another page follows."""
    if page_size < 0:
        raise invalid("page_size", "It cannot be negative.")
    page: list[Message] = []
    room, last = MAX_PAGE_BYTES, ""
    for key, message in found:
        room -= message.ByteSize()
        if len(page) == min(page_size or DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE) or (page and room < 0):
            return page, last
        page.append(message)
        last = key
    return page, ""


def last_key(request: Message) -> str:
    """The key that a request's page token goes on from."""
    try:
        position = base64.urlsafe_b64decode(request.page_token).decode()
    except ValueError:
        position = ""
    if request.page_token and not position.startswith(_query_digest(request)):
        raise invalid("page_token", "It does not come from this query.")
    return position[8:]


def _query_digest(request: Message) -> str:
    fields = [str(value) for field, value in request.ListFields() if "page_" not in field.name]
    return f"{zlib.crc32(repr(fields).encode()):08x}"
