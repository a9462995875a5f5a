"""`ls` and `du`."""

from __future__ import annotations

from .errors import Lacks, refused
from .session import Entry, Session
from .urls import WILDCARD, Url, parse

_UNITS = ("B", "KiB", "MiB", "GiB", "TiB")


class _Listing:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._has_begun = False
        self.sizes: list[int] = []

    def show(self, entry: Entry) -> None:
        details = ""
        if entry.resource:
            self.sizes.append(entry.size)
            details = f"{entry.size:>10}  {entry.resource['timeCreated'][:19]}Z"
        print(f"{details:<33} {entry.url}" if self._session.has("long") else entry.url)
        self._has_begun = True

    def open(self, folder: Url, with_heading: bool) -> None:
        is_recursive = self._session.has("recursive")
        if with_heading:
            print(f"\n{folder}:" if self._has_begun else f"{folder}:")
        for entry in self._session.children(folder):
            if entry.is_folder and is_recursive:
                self.open(entry.url, True)
            else:
                self.show(entry)


def ls(session: Session, arguments: list[str]) -> None:
    if not arguments:
        raise Lacks("the list of buckets")
    listing, has_missed = _Listing(session), False
    for text in arguments:
        found = session.find_in_cloud(text)
        has_missed = has_missed or not found
        for entry in found:
            if entry.is_folder and not session.has("directory"):
                listing.open(entry.url, _has_heading(session, text, len(arguments)))
            else:
                listing.show(entry)
    if session.has("long") and listing.sizes:
        total = sum(listing.sizes)
        print(f"TOTAL: {len(listing.sizes)} objects, {total} bytes ({_readable(session, total)})")
    if has_missed:
        raise refused("One or more URLs matched no objects.")


def _has_heading(session: Session, text: str, count: int) -> bool:
    if path := parse(text).path:
        return session.has("recursive") or bool(WILDCARD.search(path))
    return count > 1 and not session.is_gcloud


def du(session: Session, arguments: list[str]) -> None:
    if not arguments:
        raise Lacks("the list of buckets")
    total = 0
    for text in arguments:
        if not (found := session.find_in_cloud(text)):
            raise refused("One or more URLs matched no objects.")
        size = sum(_measure(session, entry) for entry in found)
        if session.has("summarize"):
            _show_size(session, size, text.rstrip("/"))
        total += size
    if session.has("total"):
        _show_size(session, total, "total")


def _measure(session: Session, entry: Entry) -> int:
    if entry.is_folder:
        size = sum(_measure(session, each) for each in session.children(entry.url))
    else:
        size = entry.size
    if entry.url.path and not session.has("summarize"):
        _show_size(session, size, str(entry.url))
    return size


def _show_size(session: Session, size: int, name: str) -> None:
    print(f"{_readable(session, size) if session.has('readable-sizes') else size:<11}  {name}")


def _readable(session: Session, size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, len(_UNITS) - 1)
    amount, unit = size / 1024**power, _UNITS[power]
    return f"{amount:.2f}{unit}" if session.is_gcloud else f"{round(amount, 2):g} {unit}"
