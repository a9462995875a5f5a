"""The options that `mountproof certify` and `pytest features` share."""

import argparse
from collections.abc import Callable
from pathlib import Path

CERTIFY = "mountproof.commands.certify"
"""Among the plugins when pytest was started by that command, and not by a user."""
RUNTIMES = ("auto", "container", "process")


def add_options(add: Callable[..., object]) -> None:
    add(
        "--backend",
        action="append",
        default=[],
        metavar="NAME|FILE",
        help="a shipped backend or a backend.toml; repeatable (default: our own references)",
    )
    add(
        "--features",
        dest="own_features",  # pytest-bdd has taken `features`
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="also run these feature files of your own, as the profile `own`; repeatable",
    )
    add_steps_option(add)
    add_run_options(add)
    add("--shuffle", action="store_true", help="run the scenarios in the seed's random order")
    add(
        "--mutants",
        action="store_true",
        help="run each backend's mutants instead, each on the requirement that must catch it",
    )


def add_run_options(add: Callable[..., object]) -> None:
    """Those that `explore` has too."""
    add_runtime_option(add)
    add("--reports", default="reports", metavar="DIR", help="where results go (default: reports)")
    add("--timeout-scale", type=positive, metavar="X", help="replace each backend's timeout_scale")
    add("--seed", type=int, metavar="N", help="repeat the random values of an earlier run")


def add_steps_option(add: Callable[..., object]) -> None:
    add(
        "--steps",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a Python file with steps for your own feature files; repeatable",
    )


def add_runtime_option(add: Callable[..., object]) -> None:
    add(
        "--runtime",
        type=str.lower,
        choices=RUNTIMES,
        default="auto",
        help="where fakes run (default: in containers if a local engine answers)",
    )


def positive(text: str) -> float:
    if not 0 < (number := float(text)) <= 1000:
        raise argparse.ArgumentTypeError("expected a number above 0, and at most 1000")
    return number


def count(text: str) -> int:
    if not 0 < (number := int(text)) <= 1_000_000:
        raise argparse.ArgumentTypeError("expected a whole number from 1 to 1000000")
    return number
