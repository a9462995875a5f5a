"""What a task finds beside the host's /usr: our `gsutil` and `gcloud`, and a Python."""

import compileall
import shutil
import sys
from pathlib import Path

from mountproof.fakes.core.files import make_folder

INSIDE = "/run/mountproof/programs"
FIRST_ON_PATH = f"{INSIDE}/bin"
"""Before the host's own, which would look for Google."""
LAST_ON_PATH = f"{INSIDE}/fallback"
CLOUD_TOOLS = ("gsutil", "gcloud")


def make_programs(folder: Path) -> list[Path]:
    """Fill a folder that tasks see at INSIDE, and return the other folders that it needs."""
    python, needed = _python()
    shutil.copytree(Path(__file__).with_name("tools"), folder / "tools")
    compileall.compile_dir(folder / "tools", quiet=2)  # Tasks cannot write the bytecode.
    for name in CLOUD_TOOLS:
        write_program(folder / "bin" / name, f'exec "{python}" -I -S {INSIDE}/tools {name} "$@"')
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
    for name in ("python", "python3"):
        (make_folder(folder / "fallback", 0o755) / name).symlink_to(python)
    return needed


def write_program(path: Path, line: str) -> None:
    make_folder(path.parent, 0o755)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def interpreter_of(folder: Path) -> list[Path]:
    """The installation of a virtual environment's Python, if tasks would not see it otherwise."""
    python = (folder / "bin/python3").resolve()
    is_seen = any(python.is_relative_to(each) for each in ("/usr", folder.resolve()))
    return [python.parent.parent] if python.exists() and not is_seen else []


def _python() -> tuple[Path, list[Path]]:
    system = Path("/usr/bin/python3").resolve()
    if system.exists() and system.is_relative_to("/usr"):
        return system, []
    ours = Path(sys.executable).resolve()
    return ours, [] if ours.is_relative_to("/usr") else [ours.parent.parent]
