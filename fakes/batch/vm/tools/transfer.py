"""Moving one file's or object's bytes, a piece at a time."""

from __future__ import annotations

import mimetypes
import os
import stat
import sys
from typing import BinaryIO, Iterable, Iterator

from .client import CHUNK_BYTES, Json
from .errors import Lacks, refused
from .session import Session
from .urls import Url

_SETTINGS = {
    "cache-control": "cacheControl",
    "content-disposition": "contentDisposition",
    "content-encoding": "contentEncoding",
    "content-language": "contentLanguage",
    "content-md5": "md5Hash",
    "content-type": "contentType",
}


def transfer(session: Session, source: Url, target: Url) -> None:
    session.say(f"Copying {source}...", f"Copying {source} to {target}")
    if not target.bucket:
        _write(target, read(session, source))
        return
    settings, conditions = _settings(session)
    if source.bucket:
        session.client.copy(source, target, settings, **conditions)
        return
    settings.setdefault("contentType", mimetypes.guess_type(source.path)[0])
    with _open(source) as file:
        status = os.fstat(file.fileno())
        size = status.st_size if stat.S_ISREG(status.st_mode) and not source.is_stream else None
        session.client.upload(target, _chunks(file, size), size, settings, **conditions)


def remove(session: Session, url: Url) -> None:
    session.say(f"Removing {url}...", f"Removing {url}...")
    if url.bucket:
        session.client.delete(url)
    else:
        os.unlink(url.path)


def is_inside(session: Session, source: Url, relative: str, folder: Url) -> bool:
    """An object's name may have `..` in it, and a download does not follow that."""
    if folder.bucket or ".." not in relative.split("/"):
        return True
    warning = f"Skipping copy of source URL {source} because it would be copied outside {folder}."
    session.say(warning, f"WARNING: {warning}")
    return False


def read(session: Session, source: Url) -> Iterator[bytes]:
    if source.bucket:
        yield from session.client.download(source)
    else:
        with _open(source) as file:
            yield from _chunks(file, None)


def _open(source: Url) -> BinaryIO:
    return open(0 if source.is_stream else source.path, "rb", closefd=not source.is_stream)


def _chunks(file: BinaryIO, size: int | None) -> Iterator[bytes]:
    """With a size, just that much: a log may grow while it is uploaded."""
    if size is None:
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")
        return
    while size and (chunk := file.read(min(size, CHUNK_BYTES))):
        size -= len(chunk)
        yield chunk
    if size:
        raise refused(f"{file.name} changed size during the upload.")


def _write(target: Url, chunks: Iterable[bytes]) -> None:
    path = target.path
    if target.is_stream:
        sys.stdout.buffer.writelines(chunks)
        return
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    is_special = path.startswith("/dev/std") or (os.path.exists(path) and not os.path.isfile(path))
    draft = path if is_special else f"{path}_.gstmp"
    with open(draft, "wb") as file:
        file.writelines(chunks)
    if not is_special:
        os.replace(draft, path)


def _settings(session: Session) -> tuple[Json, dict[str, str]]:
    """The new object's members and preconditions, from gsutil's headers or gcloud's flags."""
    headers = {name: session.value(name) for name in _SETTINGS if session.has(name)}
    for header in session.values("header"):
        name, _, value = header.partition(":")
        headers[name.strip().lower()] = value.strip()
    pairs = (pair.partition("=") for pair in session.value("custom-metadata").split(",") if pair)
    metadata = {key: value for key, _, value in pairs}
    generation = headers.pop("x-goog-if-generation-match", session.value("if-generation-match"))
    settings: Json = {}
    for name, value in headers.items():
        if name.startswith("x-goog-meta-"):
            metadata[name[len("x-goog-meta-") :]] = value
        elif name in _SETTINGS:
            settings[_SETTINGS[name]] = value
        else:
            raise Lacks(f"the header {name}")
    if metadata:
        settings["metadata"] = metadata
    return settings, {"ifGenerationMatch": generation}
