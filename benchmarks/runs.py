"""Whole runs of `mountproof certify`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def certify(*arguments: str) -> None:
    """A run that must pass its gate."""
    with tempfile.TemporaryDirectory() as reports:
        done = run_certify(Path(reports), *arguments)
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}:\n{done.stdout[-6000:]}{done.stderr}")


def run_certify(reports: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "mountproof", "certify", f"--reports={reports}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def certificates_in(reports: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in sorted(reports.glob("*/certificate.json"))]
