"""The command lines of `dw_wlm_cli` and `dwstat`."""

import argparse
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from mountproof.fakes.datawarp.config import FUNCTIONS
from mountproof.fakes.datawarp.directives import MAX_SCRIPT_BYTES
from mountproof.fakes.datawarp.errors import DataWarpError
from mountproof.fakes.datawarp.model import Identity

NODE_FILE_FLAGS = ("--nidlistfile", "--nodehostnamefile")
EXECUTION_FILE_FLAGS = ("--jobexecutionnodefile", "--jobexecutionnodefilenids")
NODE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,252}")
REQUIRED = {
    "job_process": ("job",),
    "create_persistent": ("token", "caller", "user", "capacity"),
    "setup": ("token", "caller", "user", "capacity", "job"),
    "data_in": ("token", "job"),
    "real_size": ("token",),
    "paths": ("token", "job", "pathfile"),
    "pre_run": ("token", "job"),
    "post_run": ("token",),
    "data_out": ("token", "job"),
    "teardown": ("token",),
}
DWSTAT_SUBJECTS = ("most", "pools", "sessions", "instances", "configurations")
DWSTAT_UNSUPPORTED = ("all", "activations", "fragments", "namespaces", "nodes", "registrations")


class UsageExit(Exception):
    """The command line alone decides the answer: help, or a usage error."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


@dataclass
class Call:
    """One parsed command. `files` holds what its caller could read of the files that it names."""

    function: str = ""
    subject: str = ""
    token: str = ""
    job: str = ""
    caller: str = ""
    user: int | None = None
    groupid: int | None = None
    capacity: str = ""
    access: str = "striped"
    type: str = "scratch"
    pathfile: str = ""
    nodefile: str | None = None
    executionfile: str | None = None
    hurry: bool = False
    files: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def label(self) -> str:
        if self.function == "dwstat":
            return f"dwstat {self.subject}"
        words = ("dw_wlm_cli", self.function, self.token[:100], "--hurry" * self.hurry)
        return " ".join(filter(None, words))

    @property
    def identity(self) -> Identity:
        return Identity(self.caller, self.user or 0, self.groupid)

    def nodes(self) -> list[str]:
        """Those of the job, if the call has a node file."""
        return self._nodes_in(self.nodefile)

    def execution_nodes(self) -> list[str]:
        """Those on which the job's script itself runs."""
        return self._nodes_in(self.executionfile)

    def _nodes_in(self, path: str | None) -> list[str]:
        if path is None:
            return []
        if not (names := self.read(path).split()):
            raise DataWarpError(f"{path} names no node")
        for name in names:
            if not NODE_NAME.fullmatch(name):
                raise DataWarpError(f"{path}: {name[:40]!r} is not the name or number of one node")
        return names

    def read(self, path: str) -> str:
        if path not in self.files:
            raise DataWarpError(f"cannot read {path}")
        if len(self.files[path]) > MAX_SCRIPT_BYTES:
            raise DataWarpError(f"{path} is larger than 4 MiB")
        return self.files[path].decode("utf-8-sig", "surrogateescape")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageExit(2, f"{self.format_usage()}{self.prog}: error: {message}")

    def print_help(self, file: object = None) -> NoReturn:
        raise UsageExit(0, self.format_help().rstrip())


def uid(text: str) -> int:
    if not 0 <= (number := int(text)) < 2**32:
        raise ValueError(text)
    return number


def caller(text: str) -> str:
    if not (text.strip() and text.isprintable() and len(text) <= 100):
        raise ValueError(text)
    return text


def _wlm_parser() -> _Parser:
    parser = _Parser(
        "dw_wlm_cli",
        usage="%(prog)s --function FUNCTION [options]",
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
    )
    parser.add_argument("-f", "--function", required=True, help=", ".join(FUNCTIONS))
    parser.add_argument("-t", "--token", help="a job's id, or a reservation's name")
    parser.add_argument("-j", "--job", help="the job's script")
    parser.add_argument("-c", "--caller", type=caller)
    parser.add_argument("-u", "--user", type=uid)
    parser.add_argument("-g", "--groupid", "--group", type=uid)
    parser.add_argument("-C", "--capacity", metavar="POOL:SIZE")
    parser.add_argument("-a", "--access")
    parser.add_argument("-T", "--type")
    parser.add_argument("--pathfile", help="where `paths` writes the job's variables")
    parser.add_argument(*NODE_FILE_FLAGS, dest="nodefile")
    parser.add_argument(*EXECUTION_FILE_FLAGS, dest="executionfile")
    parser.add_argument("--hurry", action="store_true")
    return parser


def _dwstat_parser() -> _Parser:
    parser = _Parser("dwstat", allow_abbrev=False)
    parser.add_argument("subject", nargs="?", default="pools", help=", ".join(DWSTAT_SUBJECTS))
    return parser


WLM_PARSER = _wlm_parser()
DWSTAT_PARSER = _dwstat_parser()


def parse_call(program: str, arguments: Sequence[str], files: Mapping[str, bytes]) -> Call:
    if program == "dwstat":
        subject = DWSTAT_PARSER.parse_args(arguments).subject
        if subject not in DWSTAT_SUBJECTS + DWSTAT_UNSUPPORTED:
            DWSTAT_PARSER.error(f"invalid choice {subject!r}: use {', '.join(DWSTAT_SUBJECTS)}")
        return Call("dwstat", subject)
    given = vars(WLM_PARSER.parse_args(arguments))
    if given["function"] not in FUNCTIONS:
        raise UsageExit(2, f"invalid function {given['function']!r}: use {', '.join(FUNCTIONS)}")
    missing = [name for name in REQUIRED.get(given["function"], ()) if given.get(name, "") == ""]
    if missing:
        WLM_PARSER.error(f"{given['function']} needs --{', --'.join(missing)}")
    return Call(files=files, **given)
