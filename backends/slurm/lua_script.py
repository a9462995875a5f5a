"""The script of the burst_buffer/lua plugin, and the stand-ins for the commands that it runs."""

from __future__ import annotations

import codecs
import os
import re
import shlex
from pathlib import Path
from typing import Mapping

from mountproof.backends.slurm.options import Options
from mountproof.driver import DriverError

LUA = Path(__file__).with_name("lua")
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
LOAD_ERROR = re.compile(r"error: burst_buffer/lua: .*?/burst_buffer\.lua: (.*)")
# Slurm keeps a job's script in one of ten folders, by the last digit of its id.
DW_JOB = """\
#!/bin/sh
function=$1 job=$2
shift 2
exec dw_wlm_cli --function "$function" --token "$job" \\
    --job {state}/hash.$((job % 10))/job.$job/script "$@"
"""


def install_script(options: Options, home: Path, environment: Mapping[str, str]) -> None:
    """Writes burst_buffer.lua beside slurm.conf."""
    script = _existing(options.script, "script") if options.script else LUA / "forward.lua"
    state = shlex.quote(str(home / "state"))
    _write_program(home / "tools" / "dw_job", DW_JOB.format(state=state))
    # A stand-in does not see the others, so it can call the command that it replaces.
    path = f"{home}/tools:{environment['PATH']}"
    moved = []
    for number, (command, stand_in) in enumerate(options.commands.items()):
        name = f"stand-in-{number}" if "/" in command else command
        program = shlex.quote(str(_runnable(stand_in, f"commands.{command}")))
        text = f'#!/bin/sh\nPATH={shlex.quote(path)} exec {program} "$@"\n'
        _write_program(home / "stand-ins" / name, text)
        if name != command:
            moved.append(f"[{_literal(command)}] = {_literal(name)}")
    variables = {**environment, "PATH": f"{home}/stand-ins:{path}"}
    exports = "".join(f"export {name}={shlex.quote(value)}; " for name, value in variables.items())
    values = f"{_literal(str(script))}, {_literal(exports)}, {{{', '.join(moved)}}}"
    loader = (LUA / "loader.lua").read_text("utf-8")
    (home / "burst_buffer.lua").write_text(f"local SCRIPT, EXPORTS, MOVED = {values}\n{loader}")


def check_script_loaded(options: Options, home: Path) -> None:
    """Slurm only logs why it did not. Before 24.05 it then runs on, and jobs wait for ever."""
    log = home / "slurmctld.log"
    if not (options.script and log.exists()):
        return
    complaints = dict.fromkeys(LOAD_ERROR.findall(log.read_text(errors="replace")))
    if not complaints:
        return
    message = f"options.script: Slurm cannot load {options.script}: {'; '.join(complaints)}"
    if _existing(options.script, "script").read_bytes().startswith(BYTE_ORDER_MARKS):
        message += ". It starts with a byte order mark: save it as UTF-8 without one."
    raise DriverError(message)


def with_directive(script: str, directive: str) -> str:
    """Slurm gets a copy of each #DW line under the site's directive. DataWarp reads the first."""
    if directive == "DW":
        return script
    first_line, _, rest = script.partition("\n")
    copies = [f"#{directive}{line}\n" for line in re.findall(r"^#DW(.*)", rest, re.MULTILINE)]
    return f"{first_line}\n{''.join(copies)}{rest}"


def _existing(name: str, option: str) -> Path:
    """A driver starts in the folder of its backend.toml."""
    path = Path(name).expanduser().absolute()
    if not path.is_file():
        raise DriverError(
            f"options.{option}: there is no file {path}. In a container, one outside the folder "
            "of backend.toml must be listed in `mounts`."
        )
    return path


def _runnable(name: str, option: str) -> Path:
    """Otherwise each hook would fail, and the scenarios would blame the script."""
    path = _existing(name, option)
    if not os.access(path, os.X_OK):
        raise DriverError(f"options.{option}: {path} is not executable")
    with path.open("rb") as file:
        first_line = file.readline(4096)
    if first_line.startswith(BYTE_ORDER_MARKS) or re.fullmatch(rb"#!.*\r\n", first_line):
        raise DriverError(
            f"options.{option}: {path} cannot be run. Save it as UTF-8 with no byte order mark, "
            "and with LF line endings."
        )
    return path


def _write_program(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(os.fsencode(text))
    path.chmod(0o755)


def _literal(text: str) -> str:
    """Any bytes, as a string of Lua."""
    return '"' + "".join(f"\\{byte}" for byte in os.fsencode(text)) + '"'
