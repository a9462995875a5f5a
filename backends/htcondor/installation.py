"""What a pool needs to know of the system that HTCondor's programs run on."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mountproof.driver import DriverError, scaled

TOOL_SECONDS = 50


class Installation(ABC):
    user: str
    """Who submits the jobs."""
    interpreter: Sequence[str]
    """What runs a job's script, given its name."""
    directory: Path
    """Private, for the pools' files."""

    @abstractmethod
    def settings(self) -> Mapping[str, str]:
        """Configuration that says where the programs are."""

    @abstractmethod
    def path(self, path: Path) -> str:
        """The name that HTCondor has for one of our files."""

    @abstractmethod
    def start(
        self, program: str, arguments: Sequence[str], config: Path, **options: Any
    ) -> "subprocess.Popen[bytes]":
        """Start a program that reads only `config`. `options` are those of `subprocess.Popen`."""

    def close(self) -> None:  # noqa: B027
        """Let go of what `start` needed."""

    def run(
        self, program: str, arguments: Sequence[str], config: Path
    ) -> "subprocess.CompletedProcess[str]":
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.start(program, arguments, config, **pipes)
        try:
            output = process.communicate(timeout=scaled(TOOL_SECONDS))
        except subprocess.TimeoutExpired:
            process.kill()
            raise DriverError(f"{program} did not end within {scaled(TOOL_SECONDS):g} s") from None
        stdout, stderr = (stream.decode(errors="replace").strip() for stream in output)
        return subprocess.CompletedProcess(program, process.returncode, stdout, stderr)
