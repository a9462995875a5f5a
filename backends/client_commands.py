"""Running a real Batch client, for its driver."""

import os
import shutil
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mountproof.backends.forked import Forked
from mountproof.backends.google_sandbox import require_sandbox
from mountproof.driver import DriverError

Json = dict[str, Any]

LAST_LINES = 6
USAGE_ERROR = 2


class Unsupported(Exception):
    """The client has no option for what a job asks."""


class Watched:
    """A command that runs for as long as its job does. Its output is copied to the evidence."""

    def __init__(self, process: subprocess.Popen[str] | Forked) -> None:
        self.process = process
        self.lines: list[str] = []
        self.exit_status: int | None = None
        """Set only once all output has been read."""
        self._news = threading.Condition()
        threading.Thread(target=self._read, daemon=True).start()

    def next_line_with(self, text: str, start: int = 0) -> int | None:
        """Wait for such a line and return its number, or None if the command ends first."""

        def find() -> int | None:
            numbers = range(start, len(self.lines))
            return next((number for number in numbers if text in self.lines[number]), None)

        with self._news:
            self._news.wait_for(lambda: find() is not None or self.exit_status is not None)
            return find()

    def last_words(self) -> str:
        return "".join(self.lines[-LAST_LINES:]).strip()

    def refusal(self) -> Json:
        """The answer to `submit`, once the command has ended without a job."""
        if self.exit_status == USAGE_ERROR:
            raise DriverError(f"the client does not take this command line: {self.last_words()}")
        return {"rejected": self.last_words()}

    def _read(self) -> None:
        for line in self.process.stdout or ():
            os.write(2, line.encode())  # `print` takes a lock, which a fork could inherit.
            with self._news:
                self.lines.append(line)
                self._news.notify_all()
        exit_status = self.process.wait()
        with self._news:
            self.exit_status = exit_status
            self._news.notify_all()


class Installation:
    """A client's programs, in `options.prefix` or on the PATH, with a private home directory."""

    def __init__(self, options: Json, workspace: str) -> None:
        require_sandbox()
        self._search_path = f"{options['prefix']}/bin" if "prefix" in options else None
        self._workspace = Path(workspace)
        self._directories = 0
        self.home = self.new_directory()
        self.environment = {**os.environ, "HOME": str(self.home), "PYTHONUNBUFFERED": "1"}
        # It is there for the driver. The client has its own environment.
        self.environment.pop("PYTHONPATH", None)

    def new_directory(self) -> Path:
        self._directories += 1
        directory = self._workspace / f"client-{self._directories}"
        directory.mkdir()
        return directory

    def program(self, name: str) -> str:
        path = shutil.which(name, path=self._search_path)
        if path is None:
            raise DriverError(
                f"{name} is not in {self._search_path or 'the PATH'}: install it, "
                "name its installation in `options.prefix`, or use the container runtime"
            )
        return path

    def run(self, name: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        finished = subprocess.run(
            [self.program(name), *arguments],
            cwd=self.home,
            env=self.environment,
            capture_output=True,
            text=True,
            errors="replace",
        )
        print(finished.stderr, end="", flush=True)
        return finished

    def watch(self, directory: Path, name: str, *arguments: str) -> Watched:
        process = subprocess.Popen(
            [self.program(name), *arguments],
            cwd=directory,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        return Watched(process)

    def watch_module(self, directory: Path, module: str, *arguments: str) -> Watched:
        """Run a module of ours that uses the client as a library: by a fork, if it is preloaded."""
        if self._is_preloaded(module):
            return Watched(Forked(sys.modules[module].main, arguments, directory, self.environment))
        found = find_spec(module)
        assert found is not None
        return self.watch(directory, "python3", str(found.origin), *arguments)

    def library_version(self, module: str, package: str) -> str:
        """Of the package that `watch_module` would give to that module."""
        if self._is_preloaded(module):
            from importlib.metadata import version  # Late: it would slow every driver's start.

            return version(package)
        question = f"import importlib.metadata as m; print(m.version({package!r}))"
        answer = self.run("python3", "-c", question)
        if answer.returncode:
            raise DriverError(
                f"{self.program('python3')} has no {package}: install it, "
                "name its installation in `options.prefix`, or use the container runtime"
            )
        return answer.stdout.strip()

    def _is_preloaded(self, module: str) -> bool:
        return self._search_path is None and module in sys.modules

    def python_package_version(self, program: str, package: str) -> str | None:
        """From the metadata beside a program, since starting one takes seconds."""
        prefix = Path(self.program(program)).resolve().parent.parent
        found = next(prefix.glob(f"lib/python3*/*-packages/{package}-*.dist-info"), None)
        return found.stem.removeprefix(f"{package}-") if found else None
