"""A commit's files outside the checkout, and runs of `certify` on changed copies of them."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.recall import NoVerdict
from benchmarks.recall.changes import Change

HERE = Path(__file__).parent
FOLDERS = ("src", "backends", "fakes", "features", "steps")
SCENARIOS = {"datawarp-portable": "core and not advisory"}
"""This reference measures what `core` demands of a backend with no capability."""
RUN_SECONDS = 1800
"""A last resort: the harness limits each wait for a driver."""


def git(*arguments: str) -> bytes:
    done = subprocess.run(
        ["git", *arguments], cwd=HERE.parents[1], capture_output=True, check=False
    )
    if done.returncode:
        raise NoVerdict(f"git {' '.join(arguments)}: {done.stderr.decode().strip()}")
    return done.stdout


@dataclass(frozen=True)
class Snapshot:
    root: Path
    seed: str
    stopping: threading.Event = field(default_factory=threading.Event)

    def export(self, commit: str) -> None:
        subprocess.run(
            ["tar", "-xC", self.root], input=git("archive", commit, *FOLDERS), check=True
        )
        compileall.compile_dir(self.root, quiet=2)  # once, and not in each copy

    def folder(self, reference: str) -> Path:
        return self.root / "backends" / f"reference_{reference}".replace("-", "_")

    def certify(
        self, reference: str, change: Change | None, scenarios: list[str] | None, log: Path
    ) -> tuple[int, str]:
        """The exit status and output. Results go to `log`. With no list, it traces a whole run."""
        with tempfile.TemporaryDirectory(prefix="recall-") as directory:
            copy = Path(directory)
            shutil.copytree(self.root, copy, symlinks=True, dirs_exist_ok=True)
            folder = copy / self.folder(reference).relative_to(self.root)
            if change:
                (folder / change.file).write_text(change.source())
            _install_probe(folder, traces=scenarios is None)
            shutil.copy(HERE / "plugin.py", copy / "src/recall_plugin.py")
            (copy / "scenarios.json").write_text(json.dumps(scenarios))
            arguments = [
                f"--backend=reference-{reference}",
                "--runtime=process",
                f"--seed={zlib.crc32(self.seed.encode())}",
                *("-x", "-p", "recall_plugin"),
                *(
                    ("-m", SCENARIOS.get(reference, "not advisory"))
                    if scenarios is None
                    else ("-n", "0")
                ),
            ]
            return self._run(arguments, copy, log)

    def _run(self, arguments: list[str], copy: Path, log: Path) -> tuple[int, str]:
        deadline = time.monotonic() + RUN_SECONDS
        with (copy / "output").open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "mountproof", "certify", *arguments],
                cwd=copy,
                env=os.environ | {"PYTHONPATH": str(copy / "src"), "RECALL_LOG": str(log)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,  # Ctrl-C must not reach it, and be logged as a result.
            )
        try:
            while process.poll() is None:
                if self.stopping.wait(0.1) or time.monotonic() > deadline:
                    raise NoVerdict("certify was stopped before it had finished")
        finally:
            process.kill()  # Its reapers end all that it started.
            process.wait()
        return process.returncode, (copy / "output").read_text(errors="replace")


def _install_probe(folder: Path, *, traces: bool) -> None:
    shutil.copy(HERE / "probe.py", folder / "_probe.py")
    with (folder / "__init__.py").open("a") as package:
        package.write("\nfrom . import _probe\n_probe.confine()\n" + "_probe.trace()\n" * traces)
