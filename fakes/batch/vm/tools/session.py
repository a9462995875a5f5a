"""One run of a command: its options, what it says, and how it finds objects and files."""

from __future__ import annotations

import glob
import os
import sys
from functools import cached_property
from typing import Iterator, NamedTuple

from .client import Client, Json
from .errors import Failure, refused, unmatched
from .urls import WILDCARD, Url, parse, wildcard_pattern


class Entry(NamedTuple):
    url: Url
    is_folder: bool = False
    resource: Json | None = None

    @property
    def size(self) -> int:
        return int(self.resource["size"]) if self.resource else os.path.getsize(self.url.path)

    @property
    def is_placeholder(self) -> bool:
        return not self.is_folder and self.url.path.endswith("/")


class Session:
    def __init__(self, is_gcloud: bool, command: str, options: list[tuple[str, str]]) -> None:
        self.is_gcloud, self.command = is_gcloud, command
        self._options = options
        self._unmatched: list[str] = []

    @cached_property
    def client(self) -> Client:
        return Client(self.value("billing-project"))

    def has(self, option: str) -> bool:
        return bool(self.values(option))

    def value(self, option: str) -> str:
        return ["", *self.values(option)][-1]

    def values(self, option: str) -> list[str]:
        return [value for name, value in self._options if name == option]

    def say(self, gsutil: str, gcloud: str) -> None:
        text = gcloud if self.is_gcloud else gsutil
        if text and not self.has("silent"):
            print(text, file=sys.stderr)

    def urls(self, arguments: list[str]) -> list[str]:
        if not self.has("read-paths-from-stdin"):
            return arguments
        if arguments:
            raise refused("URLs cannot be both arguments and on standard input.")
        return [line.strip() for line in sys.stdin if line.strip()]

    def miss(self, text: str) -> None:
        """Only gsutil without -m or -c stops at the first URL that matches nothing."""
        self._unmatched.append(text)
        if not (self.is_gcloud or self.has("continue-on-error")):
            self.finish()

    def finish(self) -> None:
        if self._unmatched:
            raise unmatched(self._unmatched)

    def omit(self, folder: Url) -> None:
        kind = "prefix" if folder.bucket else "directory"
        self.say(
            f'Omitting {kind} "{folder}". (Did you mean to do {self.command} -r?)',
            f"WARNING: Omitting {folder} because it is a container, and recursion is not enabled.",
        )

    def find_in_cloud(self, text: str) -> list[Entry]:
        if not (url := parse(text)).bucket:
            raise refused(
                f'"{self.command}" command does not support "file://" URLs. '
                "Did you mean to use a gs:// URL?",
                f"{self.command} only works for valid cloud URLs. {text} is an invalid cloud URL.",
            )
        return self.find(url)

    def find(self, url: Url) -> list[Entry]:
        if not url.bucket:
            return _find_files(url)
        if WILDCARD.search(url.path):
            return self._match(url)
        if url.path[-1:] not in ("", "/") and (resource := self.client.get(url)):
            return [Entry(url, False, resource)]
        return [Entry(url.join(""), True)] if self.is_folder(url) else []

    def is_folder(self, url: Url) -> bool:
        if not url.bucket:
            return os.path.isdir(url.path)
        return "items" in next(self.client.pages(url.join(""), maxResults="1")) or not url.path

    def children(self, folder: Url) -> list[Entry]:
        """A bucket's objects at one level, and then its folders there."""
        pages = list(self.client.pages(folder.join(""), delimiter="/"))
        objects = [entry for page in pages for entry in _objects(folder, page)]
        names = [name for page in pages for name in page.get("prefixes", ())]
        return objects + [Entry(folder.at(name), True) for name in names]

    def walk(self, folder: Url) -> Iterator[tuple[str, Entry]]:
        """Each file or object below a folder, with its path from there."""
        start = folder.join("")
        entries = self._objects_at(start) if folder.bucket else self._files_below(start)
        return ((entry.url.path[len(start.path) :], entry) for entry in entries)

    def _objects_at(self, prefix: Url) -> list[Entry]:
        return [entry for page in self.client.pages(prefix) for entry in _objects(prefix, page)]

    def _files_below(self, folder: Url) -> Iterator[Entry]:
        for name in sorted(os.listdir(folder.path)):
            url = folder.join(name)
            is_folder = os.path.isdir(url.path)
            if os.path.islink(url.path) and (is_folder or self.skips_links):
                self.say(f'Skipping symlink "{url.path}"', f"WARNING: Skipping symlink {url.path}")
            elif is_folder:
                yield from self._files_below(url)
            else:
                yield Entry(url)

    @property
    def skips_links(self) -> bool:
        by_default = self.is_gcloud and self.command == "rsync" and not self.has("follow-links")
        return by_default or self.has("ignore-symlinks")

    def _match(self, url: Url) -> list[Entry]:
        pattern = wildcard_pattern(url.path.rstrip("/"))
        found: dict[str, Entry] = {}
        for entry in self._objects_at(url.at(WILDCARD.split(url.path)[0])):
            name = entry.url.path
            if pattern.fullmatch(name) and not url.path.endswith("/"):
                found[name] = entry
            elif "**" not in url.path:
                depth = url.path.rstrip("/").count("/") + 1
                folder = "/".join(name.split("/")[:depth])
                if folder != name and pattern.fullmatch(folder):
                    found[f"{folder}/"] = Entry(url.at(f"{folder}/"), True)
        return sorted(found.values(), key=lambda entry: entry.is_folder)


def _objects(place: Url, page: Json) -> list[Entry]:
    return [Entry(place.at(item["name"]), False, item) for item in page.get("items", ())]


def _find_files(url: Url) -> list[Entry]:
    if url.is_stream:
        return [Entry(url)]
    path = url.path + "/*" if url.path.endswith("**") else url.path
    paths = sorted(glob.glob(path, recursive=True))
    entries = [Entry(url.at(each), os.path.isdir(each)) for each in paths]
    return [entry for entry in entries if not (entry.is_folder and "**" in path)]


def expect_arguments(session: Session, arguments: list[str], least: int, most: int = 0) -> None:
    if len(arguments) < least or 0 < most < len(arguments):
        raise Failure(
            f'CommandException: Wrong number of arguments for "{session.command}" command.',
            "Wrong number of arguments.",
        )
