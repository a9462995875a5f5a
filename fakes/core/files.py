"""Real folders, which scripts and backends share with a fake."""

import shutil
import stat
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath


def make_folder(path: Path, mode: int = 0o777) -> Path:
    """`mkdir -p`, whatever the umask is: the fake, the steps and a job may be three users."""
    if not path.is_dir():
        make_folder(path.parent, mode)
        try:
            path.mkdir()
            path.chmod(mode)
        except FileExistsError:
            if not path.is_dir():  # Otherwise a running job has just made it.
                raise
    return path


def remove_tree(folder: Path) -> None:
    """Remove what we can of a folder, even where a script made it unreadable or very deep."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        with suppress(OSError):
            if stat.S_ISDIR(folder.lstat().st_mode):  # chmod would follow a link in its place.
                for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
                    subprocess.run([*command, "--", folder], capture_output=True)


def check_files_can_coexist(names: Iterable[str]) -> None:
    paths = set(map(PurePosixPath, names))
    if clashes := paths & {parent for path in paths for parent in path.parents}:
        raise ValueError(f"{str(min(clashes))!r} is both a file and a folder")
