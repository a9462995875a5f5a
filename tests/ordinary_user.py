"""Install mountproof outside the checkout, and run it without root or Docker."""

import contextlib
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import ROOT, Run, output_of


@contextlib.contextmanager
def open_directory():
    """Unlike pytest's own folders, one that another user can reach and write to."""
    with tempfile.TemporaryDirectory(prefix="mountproof site é ") as directory:
        Path(directory).chmod(0o777)
        yield Path(directory)


def copy_checkout(copy):
    """The working tree, so that uncommitted work is tested too."""
    for name in output_of("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if os.path.lexists(ROOT / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    return copy


def install(source, venv):
    # Root's own interpreter may be out of another user's reach.
    output_of(sys.executable if os.geteuid() else "/usr/bin/python3", "-m", "venv", venv)
    output_of(venv / "bin/python", "-m", "pip", "install", "-q", source)
    return venv


def certify_as_ordinary_user(venv, home, *arguments, **variables):
    home.mkdir()
    home.chmod(0o777)
    account = pwd.getpwnam("daemon")
    identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    done = subprocess.run(
        [venv / "bin/mountproof", "certify", *arguments],
        cwd=home,
        env={"PATH": os.defpath, "HOME": home, "DOCKER_HOST": f"unix://{home}/none", **variables},
        capture_output=True,
        text=True,
        **({} if os.geteuid() else identity),
    )
    return Run(done.returncode, done.stdout + done.stderr, home / "reports")
