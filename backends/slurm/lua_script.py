"""The script of the burst_buffer/lua plugin, and the stand-ins for the commands that it runs."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path
from typing import Mapping

from mountproof.backends.slurm.options import Options
from mountproof.driver import DriverError

LUA = Path(__file__).with_name("lua")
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
    folder = home / "bin"
    folder.mkdir()
    _write_program(folder / "dw_job", DW_JOB.format(state=shlex.quote(str(home / "state"))))
    for command, stand_in in options.commands.items():
        program = _existing(stand_in, f"commands.{command}")
        if not os.access(program, os.X_OK):
            raise DriverError(f"options.commands.{command}: {program} is not executable")
        _write_program(
            folder / Path(command).name, f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'
        )
    variables = {**environment, "PATH": f"{folder}:{environment['PATH']}"}
    exports = "".join(f"export {name}={shlex.quote(value)}; " for name, value in variables.items())
    moved = (
        f"[{_literal(it)}] = {_literal(Path(it).name)}" for it in options.commands if "/" in it
    )
    values = f"{_literal(str(script))}, {_literal(exports)}, {{{', '.join(moved)}}}"
    loader = (LUA / "loader.lua").read_text("utf-8")
    (home / "burst_buffer.lua").write_text(f"local SCRIPT, EXPORTS, MOVED = {values}\n{loader}")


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


def _write_program(path: Path, text: str) -> None:
    path.write_bytes(os.fsencode(text))
    path.chmod(0o755)


def _literal(text: str) -> str:
    """Any bytes, as a string of Lua."""
    return '"' + "".join(f"\\{byte}" for byte in os.fsencode(text)) + '"'
