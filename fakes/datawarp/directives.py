"""Reads the #DW lines of a job script."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from mountproof.fakes.datawarp.config import NAME_PATTERN
from mountproof.fakes.datawarp.errors import DataWarpError
from mountproof.fakes.datawarp.sizes import GbMeaning, Units, parse_capacity, parse_size

MAX_SCRIPT_BYTES = 4 * 2**20
MAX_DIRECTIVES = 1_000
MAX_DIRECTIVE_CHARACTERS = 10_000
ACCESS_MODES = ("striped", "private", "ldbalance")
BUFFER_TYPES = ("scratch", "cache")
STAGE_TYPES = ("file", "directory", "list")
REQUIRED_OPTIONS = {
    "jobdw": ("capacity",),
    "persistentdw": ("name",),
    "stage_in": ("source", "destination", "type"),
    "stage_out": ("source", "destination", "type"),
    "create_persistent": ("name", "capacity"),
    "destroy_persistent": ("name",),
}


@dataclass(frozen=True)
class BufferRequest:
    size: int
    pool: str | None = None
    access: tuple[str, ...] = ("striped",)
    type: str = "scratch"
    units: Units = "bytes"


@dataclass(frozen=True)
class Transfer:
    source: str
    destination: str
    type: str


@dataclass
class Directives:
    count: int = 0
    job_buffer: BufferRequest | None = None
    uses: list[str] = field(default_factory=list)
    creates: dict[str, BufferRequest] = field(default_factory=dict)
    destroys: list[str] = field(default_factory=list)
    stage_in: list[Transfer] = field(default_factory=list)
    stage_out: list[Transfer] = field(default_factory=list)


def parse_directives(script: str, gb: GbMeaning = "decimal") -> Directives:
    found = Directives()
    for number, text in _directive_lines(script):
        found.count += 1
        if found.count > MAX_DIRECTIVES:
            raise DataWarpError(f"the script has more than {MAX_DIRECTIVES:,} #DW lines")
        try:
            _add(found, _words(text), gb)
        except DataWarpError as error:
            raise DataWarpError(f"line {number}: {error}") from None
    if (found.stage_in or found.stage_out) and not (found.job_buffer or found.uses):
        raise DataWarpError("staging needs a jobdw or persistentdw line")
    return found


def job_variable(mode: str, buffer_type: str) -> str:
    """The name under which a job finds one access mode of its own buffer."""
    if buffer_type == "cache":
        return f"DW_JOB_{'LDBAL' if mode == 'ldbalance' else mode.upper()}_CACHE"
    return f"DW_JOB_{mode.upper()}"


def check_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise DataWarpError(f"invalid name {name[:40]!r}: use A-Z, a-z, 0-9 and _ . + -")
    return name


def check_choice(option: str, value: str, choices: tuple[str, ...]) -> str:
    if value.lower() not in choices:
        raise DataWarpError(f"invalid {option} {value[:40]!r}: choose from {', '.join(choices)}")
    return value.lower()


def parse_access(text: str) -> tuple[str, ...]:
    modes = (check_choice("access mode", mode, ACCESS_MODES) for mode in text.split(","))
    return tuple(dict.fromkeys(modes))


def _directive_lines(script: str) -> Iterator[tuple[int, str]]:
    """Each #DW line of the leading comment block, joined to those that continue it."""
    parts: list[str] = []
    start = 0
    for number, raw in enumerate(script.split("\n"), 1):
        line = raw.rstrip()
        if not line.startswith("#DW"):
            if line and (parts or not line.startswith("#")):
                break
            continue
        start = start if parts else number
        parts.append(line[3:].removesuffix("\\"))
        if not line.endswith("\\"):
            yield start, "".join(parts)
            parts = []
    if parts:
        raise DataWarpError(f"line {start}: no #DW line follows the backslash")


def _words(text: str) -> list[str]:
    if len(text) > MAX_DIRECTIVE_CHARACTERS:
        raise DataWarpError(f"the directive has more than {MAX_DIRECTIVE_CHARACTERS:,} characters")
    try:
        return shlex.split(text) if "'" in text or '"' in text else text.split()
    except ValueError:
        raise DataWarpError("a quotation is not closed") from None


def _add(found: Directives, words: list[str], gb: GbMeaning) -> None:
    command, *rest = words or [""]
    if command == "swap":
        _check_swap(rest)
        return
    options = _options(command, rest)
    if command == "jobdw":
        if found.job_buffer:
            raise DataWarpError("a job can have only one jobdw line")
        found.job_buffer = _buffer_request(options, gb)
    elif command == "persistentdw":
        found.uses.append(check_name(options["name"]))
    elif command == "create_persistent":
        found.creates[check_name(options["name"])] = _buffer_request(options, gb)
    elif command == "destroy_persistent":
        found.destroys.append(check_name(options["name"]))
    else:
        kind = check_choice("type", options["type"], STAGE_TYPES)
        transfers = found.stage_in if command == "stage_in" else found.stage_out
        transfers.append(Transfer(options["source"], options["destination"], kind))


def _options(command: str, words: list[str]) -> dict[str, str]:
    """Options that we do not know are kept and ignored: DataWarp has more than we model."""
    if command not in REQUIRED_OPTIONS:
        raise DataWarpError(f"unknown directive {command[:40]!r}")
    options: dict[str, str] = {}
    for word in words:
        key, _, value = word.partition("=")
        if not (key and value) and word != "hurry":
            raise DataWarpError(f"expected option=value, not {word[:40]!r}")
        if key in options:
            raise DataWarpError(f"option {key[:40]!r} is given twice")
        options[key] = value
    for key in REQUIRED_OPTIONS[command]:
        if key not in options:
            raise DataWarpError(f"{command} needs {key}=")
    return options


def _buffer_request(options: dict[str, str], gb: GbMeaning) -> BufferRequest:
    size, units = parse_capacity(options["capacity"], gb)
    if not size:
        raise DataWarpError("capacity must be above zero")
    access = parse_access(options.get("access_mode") or options.get("access", "striped"))
    kind = check_choice("type", options.get("type", "scratch"), BUFFER_TYPES)
    return BufferRequest(size, options.get("pool"), access, kind, units)


def _check_swap(words: list[str]) -> None:
    if len(words) != 1:
        raise DataWarpError("swap needs one size")
    # Slurm reads a bare number as GiB for each node.
    parse_size(f"{words[0]}GiB" if words[0].isdigit() else words[0])
