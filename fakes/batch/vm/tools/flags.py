"""The flags of each command. One that is not here makes the stand-in say that it lacks it.

A table maps each spelling to the option that it sets, and a trailing `=` marks one with a value.
A flag that maps to nothing changes only speed, progress or what the fake does not keep.
"""

from __future__ import annotations

import getopt
from typing import Dict

from .errors import Lacks

Flags = Dict[str, str]


def _long(names: str) -> Flags:
    return {f"--{name}": name.rstrip("=") for name in names.split()}


def _ignored(spellings: str) -> Flags:
    return dict.fromkeys(spellings.split(), "")


_RECURSIVE = {"-r": "recursive", "-R": "recursive"}
_STDIN = {"-I": "read-paths-from-stdin"}
_CONTINUE = "continue-on-error"
_CP = {**_RECURSIVE, **_STDIN, "-n": "no-clobber", "-c": _CONTINUE}
_DU = {"-s": "summarize", "-c": "total"}

GSUTIL = {"-m": _CONTINUE, "-q": "silent", "-u=": "billing-project", "-h=": "header", "-o=": ""}
_GSUTIL_CP = {**_CP, "-e": "ignore-symlinks", **_ignored("-a= -j= -J -p -s= -D")}
GSUTIL_COMMANDS = {
    "cat": {"-r=": "range"},
    "cp": _GSUTIL_CP,
    "du": {**_DU, "-h": "readable-sizes"},
    "hash": {"-c": "crc32c", "-m": "md5", "-h": "hex"},
    "ls": {**_RECURSIVE, "-l": "long", "-d": "directory"},
    "mv": _GSUTIL_CP,
    "rm": {**_RECURSIVE, **_STDIN, "-f": _CONTINUE, "-a": ""},
    "rsync": {
        **_RECURSIVE,
        **_ignored("-a= -c -C -j= -J -p"),
        "-d": "delete-unmatched-destination-objects",
        "-e": "ignore-symlinks",
        "-i": "no-clobber",
        "-x=": "exclude",
    },
    "stat": {},
}

GCLOUD = {
    "--billing-project=": "billing-project",
    "--no-user-output-enabled": "silent",
    **_ignored("-q --quiet --project= --verbosity= --user-output-enabled"),
}
_GCLOUD_WRITING = {
    **_RECURSIVE,
    "-n": "no-clobber",
    **_long("recursive no-clobber ignore-symlinks if-generation-match= custom-metadata="),
    **_long("cache-control= content-disposition= content-encoding= content-language="),
    **_long("content-md5= content-type="),
    **_ignored("-c --continue-on-error -J --gzip-in-flight-all -j= --gzip-in-flight="),
    **_ignored("-a= --predefined-acl= --canned-acl="),
}
_GCLOUD_CP = {
    **_GCLOUD_WRITING,
    **_STDIN,
    **_long("read-paths-from-stdin"),
    **_ignored("-D --daisy-chain -s= --storage-class="),
}
GCLOUD_COMMANDS = {
    "cat": {"-r=": "range", **_long("range=")},
    "cp": _GCLOUD_CP,
    "du": {**_DU, "-r": "readable-sizes", **_long("summarize total readable-sizes")},
    "ls": {**_RECURSIVE, "-l": "long", **_long("recursive long")},
    "mv": _GCLOUD_CP,
    "rm": {
        **_RECURSIVE,
        **_STDIN,
        **_long("recursive read-paths-from-stdin"),
        **_ignored("-a --all-versions -c --continue-on-error"),
    },
    "rsync": {
        **_GCLOUD_WRITING,
        **_long("delete-unmatched-destination-objects exclude="),
        "-x=": "exclude",
        "--no-ignore-symlinks": "follow-links",
        "--checksums-only": "",
    },
}


def read_flags(
    flags: Flags, words: list[str], anywhere: bool = False
) -> tuple[list[tuple[str, str]], list[str]]:
    """The options with their values, and the other words."""
    short = "".join(flag[1:].replace("=", ":") for flag in flags if not flag.startswith("--"))
    long = [flag[2:] for flag in flags if flag.startswith("--")]
    try:
        found, rest = (getopt.gnu_getopt if anywhere else getopt.getopt)(words, short, long)
    except getopt.GetoptError as error:
        raise Lacks(f"a flag ({error.msg})") from None
    return [(flags[flag if flag in flags else f"{flag}="], value) for flag, value in found], rest
