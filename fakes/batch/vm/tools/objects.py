"""`cat`, `rm`, `stat` and `hash`."""

from __future__ import annotations

import base64
import re
import sys
import time
from itertools import chain
from typing import Iterator

from .client import Json
from .errors import Failure, Lacks, refused
from .session import Entry, Session, expect_arguments
from .syncing import md5_of
from .transfer import read, remove
from .urls import parse

_STAT_LINES = {
    "timeCreated": "Creation time",
    "updated": "Update time",
    "storageClass": "Storage class",
    "cacheControl": "Cache-Control",
    "contentEncoding": "Content-Encoding",
    "size": "Content-Length",
    "contentType": "Content-Type",
    "crc32c": "Hash (crc32c)",
    "md5Hash": "Hash (md5)",
    "etag": "ETag",
    "generation": "Generation",
    "metageneration": "Metageneration",
}


def cat(session: Session, arguments: list[str]) -> None:
    expect_arguments(session, arguments, 1)
    if not re.fullmatch(r"[0-9]*-[0-9]*|", span := session.value("range")):
        raise refused(f"Invalid range ({span})")
    for entry in _objects(session, arguments):
        sys.stdout.buffer.writelines(session.client.download(entry.url, span))
    session.finish()


def rm(session: Session, arguments: list[str]) -> None:
    expect_arguments(session, texts := session.urls(arguments), 1)
    if session.has("recursive") and not all(parse(text).path for text in texts):
        raise Lacks("the removal of a bucket")
    for entry in _objects(session, texts):
        remove(session, entry.url)
    session.finish()


def _objects(session: Session, texts: list[str]) -> Iterator[Entry]:
    for text in texts:
        found = []
        for entry in session.find_in_cloud(text):
            if not entry.is_folder:
                found.append(entry)
            elif session.has("recursive"):
                found += [each for _, each in session.walk(entry.url)]
            else:
                session.omit(entry.url)
        if not found:
            session.miss(text)
        yield from found


def stat(session: Session, arguments: list[str]) -> None:
    expect_arguments(session, arguments, 1)
    missing = []
    for text in arguments:
        found = [entry for entry in session.find_in_cloud(text) if entry.resource]
        missing += [] if found else [f"No URLs matched: {text}"]
        for entry in () if session.has("silent") else found:
            print(f"{entry.url}:", *_stat_lines(entry.resource or {}), sep="\n")
    if missing:
        raise Failure("" if session.has("silent") else "\n".join(missing), "")


def _stat_lines(resource: Json) -> Iterator[str]:
    for name, label in _STAT_LINES.items():
        if value := resource.get(name):
            if label.endswith("time"):
                moment = time.strptime(value[:19], "%Y-%m-%dT%H:%M:%S")
                value = time.strftime("%a, %d %b %Y %H:%M:%S GMT", moment)
            yield f"    {label + ':':<24}{value}"


def hash_(session: Session, arguments: list[str]) -> None:
    expect_arguments(session, arguments, 1)
    kinds = [kind for kind in ("crc32c", "md5") if session.has(kind)] or ["crc32c", "md5"]
    for text in arguments:
        found = [entry for entry in session.find(parse(text)) if not entry.is_folder]
        if not found:
            session.miss(text)
        for entry in found:
            print(f"Hashes [{'hex' if session.has('hex') else 'base64'}] for {entry.url.path}:")
            for kind in kinds:
                digest = md5_of(session, entry) if kind == "md5" else _crc32c_of(session, entry)
                shown = base64.b64decode(digest).hex() if session.has("hex") else digest
                print(f"\tHash ({kind}):\t\t{shown}")
    session.finish()


def _crc32c_of(session: Session, entry: Entry) -> str:
    """The standard library has only CRC-32."""
    if entry.resource:
        return str(entry.resource["crc32c"])
    table, crc = list(range(256)), 0xFFFFFFFF
    for _ in range(8):
        table = [(each >> 1) ^ (0x82F63B78 if each & 1 else 0) for each in table]
    for byte in chain.from_iterable(read(session, entry.url)):
        crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    return base64.b64encode((crc ^ 0xFFFFFFFF).to_bytes(4, "big")).decode()
