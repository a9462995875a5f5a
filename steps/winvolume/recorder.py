"""Proof that a batch file ran, how far, and in which directory. None of it is the job's output."""

import ntpath
import os
from contextlib import suppress
from pathlib import Path

from mountproof.run.context import Context
from mountproof.steps.winvolume.history import Trace

MARKERS = r"C:\markers"
DEEPEST_SANDBOX = 3
SCRATCH = "scratch.txt"
USED_BEFORE, IN_EXECUTE, REPLACED = "used-before", "in-execute", "replaced"
FINISHED, OVERRAN = "finished", "overran"


class _Planted:
    """A file with a random name and content, if its directory exists."""

    def __init__(self, context: Context, directory: str | None) -> None:
        self.name, self.content = f"{context.token()}.txt", context.token()
        self._file = Path(directory, self.name) if directory else None
        if self._file:
            self._file.write_text(self.content)
            self._file.chmod(0o644)

    @property
    def is_there(self) -> bool:
        return self._file is not None and self._file.exists()

    @property
    def was_removed(self) -> bool:
        return self._file is not None and not self._file.exists()

    def copying(self, depths: range, to_marker: str) -> list[str]:
        """Relative paths reach the file only from a directory below its own."""
        files = ["..\\" * depth + self.name for depth in depths]
        return [f"if exist {file} type {file} {to_marker}" for file in files]


class SandboxRecorder:
    """The job copies random values to its marker: from its sandbox, and from directories above."""

    def __init__(
        self, context: Context, execute: str, markers: Path, exit_status: int | None
    ) -> None:
        self._markers = markers
        self._exit_status = exit_status
        self._written = context.token()
        # Planted only now, because a node may empty EXECUTE when it starts.
        self._directory: str | None = context.world.call("find", path=execute)
        self._inner = _Planted(context, self._directory)
        parent, name = ntpath.split(ntpath.normpath(execute))
        self._outer = _Planted(context, context.world.call("find", path=parent) if name else None)

    def script(self, body: str, token: str) -> str:
        """With no exit status, the script ends by running out of lines."""
        to_marker = rf'>> "{MARKERS}\{token}"'
        ending = [f"exit /b {self._exit_status}", f"echo {OVERRAN} {to_marker}"]
        lines = [
            "@echo off",
            "",
            f"echo {token} {to_marker}",
            f"if exist {SCRATCH} echo {USED_BEFORE} {to_marker}",
            f"if exist {self._inner.name} echo {IN_EXECUTE} {to_marker}",
            *self._inner.copying(range(DEEPEST_SANDBOX + 1), to_marker),
            *self._outer.copying(range(1, DEEPEST_SANDBOX + 2), to_marker),
            f"echo {REPLACED} > {SCRATCH}",
            f"echo {self._written} > {SCRATCH}",
            *body.splitlines(),
            f"type {SCRATCH} {to_marker}",
            f"echo {FINISHED} {to_marker}",
            *(ending if self._exit_status is not None else ()),
        ]
        return "".join(f"{line}\r\n" for line in lines)

    def runs(self, token: str) -> int:
        return self._marker(token).count(token)

    def trace(self, token: str) -> Trace:
        marker = self._marker(token)
        # A node may remove strange files from EXECUTE at any time, or make EXECUTE only now.
        is_near = self._outer.content in marker and not self._inner.is_there
        return Trace(
            runs=marker.count(token),
            finished=FINISHED in marker,
            overran=OVERRAN in marker,
            below_execute=self._inner.content in marker or is_near,
            in_execute=IN_EXECUTE in marker,
            used_before=USED_BEFORE in marker,
            wrote=self._written in marker and REPLACED not in marker,
        )

    @property
    def lost_file_beside_execute(self) -> bool:
        return self._outer.was_removed

    def leftover(self) -> str | None:
        """The file that the job wrote, if it is still somewhere below EXECUTE."""
        if self._directory is None:
            return None
        for folder, _, names in os.walk(self._directory):
            file = Path(folder, SCRATCH)
            # The node may be removing it.
            with suppress(OSError):
                if SCRATCH in names and self._written in file.read_text(errors="replace"):
                    return "\\".join(file.relative_to(self._directory).parts)
        return None

    def _marker(self, token: str) -> str:
        marker = self._markers / token
        return marker.read_text(errors="replace") if marker.exists() else ""
