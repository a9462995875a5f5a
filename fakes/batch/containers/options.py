"""A container's `options`, which Batch hands to `docker run`."""

import argparse
import shlex
from functools import cache
from typing import NoReturn

from mountproof.fakes.batch.containers.errors import CannotRun

# A task here has no other container to tell apart, and nothing limits it.
_IGNORED_VALUES = """
    --cpu-shares -c --cpus --memory -m --memory-swap --memory-reservation --shm-size --ulimit
    --pids-limit --name --label -l --log-driver --log-opt --ipc --publish -p --stop-timeout --pull
"""
_IGNORED_FLAGS = "--rm --init --interactive -i --oom-kill-disable"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CannotRun(f"its options cannot be read: {message}")


def parse_options(text: str) -> argparse.Namespace:
    if "$" in text or "`" in text:
        raise CannotRun("its options need a shell, and it is not known whether Batch uses one")
    try:
        options, unknown = _parser().parse_known_args(shlex.split(text))
    except ValueError as error:
        raise CannotRun(f"its options cannot be read: {error}") from None
    if unknown:
        raise CannotRun(f"the option {unknown[0].partition('=')[0]} is not supported")
    return options


@cache
def _parser() -> _Parser:
    parser = _Parser(add_help=False, allow_abbrev=False)
    for names in (("--env", "-e"), ("--volume", "-v"), ("--mount",), ("--tmpfs",)):
        parser.add_argument(*names, action="append", default=[])
    for names in (("--user", "-u"), ("--workdir", "-w"), ("--network", "--net"), ("--entrypoint",)):
        parser.add_argument(*names, default="")
    parser.add_argument("--read-only", action="store_true")
    parser.add_argument(*_IGNORED_VALUES.split(), dest="ignored")
    parser.add_argument(*_IGNORED_FLAGS.split(), dest="ignored", action="store_true")
    return parser
