"""`rsync`."""

from __future__ import annotations

import base64
import hashlib
import os
import re

from .errors import Failure, refused
from .session import Entry, Session, expect_arguments
from .transfer import is_inside, read, remove, transfer
from .urls import Url, parse


def rsync(session: Session, arguments: list[str]) -> None:
    expect_arguments(session, arguments, 2, 2)
    source, destination = map(parse, arguments)
    _check_folders(session, source, destination, arguments)
    wanted, present = _contents(session, source), _contents(session, destination)
    for relative, entry in wanted.items():
        is_needed = relative not in present or _is_outdated(session, present[relative], entry)
        if is_needed and is_inside(session, entry.url, relative, destination):
            transfer(session, entry.url, destination.join(relative))
    if session.has("delete-unmatched-destination-objects"):
        for relative in sorted(present.keys() - wanted.keys()):
            remove(session, present[relative].url)


def _check_folders(session: Session, source: Url, destination: Url, texts: list[str]) -> None:
    # gsutil takes a trailing slash's word for it.
    is_declared = source.bucket and source.path.endswith("/") and not session.is_gcloud
    if not is_declared and not session.is_folder(source):
        raise _no_folder(texts[0])
    if destination.bucket:
        if not all(entry.is_folder for entry in session.find(destination)):
            raise _no_folder(texts[1])
    elif session.is_gcloud:
        os.makedirs(destination.path, exist_ok=True)
    elif not session.is_folder(destination):
        raise _no_folder(texts[1])


def _no_folder(text: str) -> Failure:
    return refused(
        f"arg ({text}) does not name a directory, bucket, or bucket subdir.",
        f"Did not find existing container at: {text}",
    )


def _contents(session: Session, folder: Url) -> dict[str, Entry]:
    excluded = _exclusions(session)
    return {
        relative: entry
        for relative, entry in session.walk(folder)
        if (session.has("recursive") or "/" not in relative)
        and not entry.is_placeholder
        and not any(pattern.match(relative) for pattern in excluded)
    }


def _exclusions(session: Session) -> list[re.Pattern[str]]:
    text = session.value("exclude")
    try:
        return [
            re.compile(each) for each in (text.split(",") if session.is_gcloud else [text]) if each
        ]
    except re.error:
        raise refused(f"Invalid exclude filter ({text})") from None


def _is_outdated(session: Session, present: Entry, wanted: Entry) -> bool:
    """The real tools trust equal times. These compare the bytes, whatever the times are."""
    if session.has("no-clobber"):
        return False
    if present.size != wanted.size:
        return True
    digest = md5_of(session, present)
    return not digest or digest != md5_of(session, wanted)


def md5_of(session: Session, entry: Entry) -> str:
    """Empty for an object that was composed."""
    if entry.resource:
        return str(entry.resource.get("md5Hash", ""))
    digest = hashlib.md5()
    for chunk in read(session, entry.url):
        digest.update(chunk)
    return base64.b64encode(digest.digest()).decode()
