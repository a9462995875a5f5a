"""`cp` and `mv`, with their rules for what the destination names."""

from __future__ import annotations

import os
from typing import Iterator

from .errors import Failure, refused
from .session import Entry, Session, expect_arguments
from .transfer import is_inside, remove, transfer
from .urls import Url, parse


def copy(session: Session, arguments: list[str]) -> None:
    expect_arguments(session, arguments, 1 if session.has("read-paths-from-stdin") else 2)
    texts, destination = session.urls(arguments[:-1]), parse(arguments[-1])
    found = [(text, session.find(parse(text))) for text in texts]
    count = sum(_is_source(session, entry) for _, entries in found for entry in entries)
    is_several = len(texts) > 1 or count > 1
    is_folder = is_several or _names_folder(session, destination)
    copied = 0
    for text, entries in found:
        before = copied
        for source in _sources(session, entries):
            _check_destination(source, destination, is_several, arguments[-1])
            for entry, target in _targets(session, source, destination, is_folder):
                _copy_one(session, entry.url, target)
                copied += 1
        if not entries or (session.is_gcloud and copied == before):
            session.miss(text)
    session.finish()
    if texts and not copied:
        raise refused("No URLs matched. Do the files you're operating on exist?")


def _is_source(session: Session, entry: Entry) -> bool:
    if entry.is_folder:
        return session.has("recursive") or session.command == "mv"
    is_skipped = session.skips_links and not entry.url.bucket and os.path.islink(entry.url.path)
    return not (entry.is_placeholder or is_skipped)


def _sources(session: Session, entries: list[Entry]) -> Iterator[Entry]:
    for entry in entries:
        if _is_source(session, entry):
            yield entry
        elif entry.is_folder:
            session.omit(entry.url)


def _names_folder(session: Session, destination: Url) -> bool:
    if destination.bucket and destination.path.endswith("/"):
        return True
    return session.is_folder(destination)


def _check_destination(source: Entry, destination: Url, is_several: bool, text: str) -> None:
    if destination.bucket or destination.is_stream or os.path.isdir(destination.path):
        return
    if is_several or source.is_folder:
        raise refused(
            "Destination URL must name a directory, bucket, or bucket\n"
            "subdirectory for the multiple source form of the cp command.",
            f"Destination URL must name an existing directory. Provided: {text}.",
        )
    if text.endswith("/"):
        raise Failure(
            f"InvalidUrlError: Invalid destination path: {text}.",
            "Destination URL must name an existing directory if it ends with a delimiter. "
            f"Provided: {text}.",
        )


def _targets(
    session: Session, source: Entry, destination: Url, is_folder: bool
) -> Iterator[tuple[Entry, Url]]:
    if source.url.is_stream and is_folder:
        raise refused("Destination object name needed when source is a stream")
    name = _own_name(session, source.url)
    top = destination.join(name) if is_folder and not destination.is_stream else destination
    if not source.is_folder:
        yield source, top
        return
    # Listed first, since the destination may lie inside the source.
    for relative, entry in list(session.walk(source.url)):
        if not entry.is_placeholder and is_inside(session, entry.url, relative, top):
            yield entry, top if top.is_stream else top.join(relative)


def _own_name(session: Session, url: Url) -> str:
    """To gsutil `d/.` is what `d` holds, and to gcloud it is `d`."""
    if url.name not in (".", ".."):
        return url.name
    return url.at(url.path.rstrip("/")[:-2]).name if session.is_gcloud and url.name == "." else ""


def _copy_one(session: Session, source: Url, target: Url) -> None:
    if source == target and not source.is_stream:
        raise refused(
            f'{session.command}: "{source}" and "{target}" are the same file - abort.',
            f"Source and destination are the same: {source}",
        )
    if session.has("no-clobber") and _exists(session, target):
        session.say(
            f"Skipping existing item: {target}",
            f"Skipping existing destination item (no-clobber): {target}",
        )
        return
    transfer(session, source, target)
    if session.command == "mv":
        remove(session, source)


def _exists(session: Session, url: Url) -> bool:
    return bool(session.client.get(url)) if url.bucket else os.path.exists(url.path)
