"""A file or folder that a job has copied in or out, and what its script does with it."""

import hashlib
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from mountproof.steps.batch.protocol import File

Files = Mapping[str, str]
"""Each file's text, by its path below a URL: `/a/b.txt` in a folder, and `` for the URL itself."""


@dataclass(frozen=True)
class Transfer:
    file: File
    files: Files
    """Empty for an input that does not exist, and for an output that the script does not write."""

    def __str__(self) -> str:
        return f"the {'folder' if self.file.recursive else 'file'} {self.file.url}"

    def reading(self) -> str:
        """Lines for the script. Only a missing input stops it, so that others leave evidence."""
        variable = self.file.variable
        if not self.files:
            return f'cat "${variable}" > /dev/null || exit 1'
        lines = [
            f'say {shlex.quote(variable + path)} "$(sha256sum 2> /dev/null < {self._local(path)})"'
            for path in self.files
        ]
        return "\n".join([*lines, f'say "{variable} path" "${variable}"'])

    def writing(self) -> str:
        return "\n".join(
            f'mkdir -p "$(dirname {self._local(path)})"\n'
            f"printf %s {shlex.quote(text)} > {self._local(path)}"
            for path, text in self.files.items()
        )

    def misread(self, notes: Mapping[str, str]) -> list[str]:
        """The paths at which a script that got past `reading` did not find the right text."""
        return [
            path
            for path, text in self.files.items()
            if not notes.get(self.file.variable + path, "").startswith(digest(text))
        ]

    def _local(self, path: str) -> str:
        return f'"${self.file.variable}"{shlex.quote(path) if path else ""}'


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
