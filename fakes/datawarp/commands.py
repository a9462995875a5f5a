"""Writes a world's two executables into its workspace."""

import os
import shlex
import sys
from pathlib import Path

# A workload manager may clear the environment, so the launcher does not begin with PATH.
LAUNCHER = """\
#!/bin/sh
unset PERL5OPT PERL_UNICODE PERLIO
[ -x {perl} ] && LC_ALL=C exec {perl} -f {home}/client.pl {home} {program} "$@"
for python in /usr/bin/python3 /usr/local/bin/python3 {own_python} python3; do
    [ -x "$python" ] && break
done
exec "$python" -IS {home}/client.py {home} {program} "$@"
"""
PERL = "/usr/bin/perl"
VARIABLES = {"dw_wlm_cli": "DW_WLM_CLI", "dwstat": "DWSTAT"}


def install(home: Path, secret: str) -> dict[str, str]:
    """Returns the environment that points at the executables."""
    folder = home / "bin"
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    _write(home / "secret", secret, 0o644)
    for name in ("client.pl", "client.py"):
        _write(home / name, Path(__file__).with_name(name).read_text(encoding="utf-8"), 0o644)
    paths = {"own_python": sys.executable, "perl": PERL, "home": home}
    quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
    for program in VARIABLES:
        _write(folder / program, LAUNCHER.format(program=program, **quoted), 0o755)
    return {"PATH": str(folder)} | {name: str(folder / file) for file, name in VARIABLES.items()}


def _write(path: Path, text: str, mode: int) -> None:
    path.write_bytes(os.fsencode(text))
    path.chmod(mode)
