"""Where the folders that ship inside the package are."""

import hashlib
import importlib
from collections.abc import Iterator
from pathlib import Path


def folder(name: str) -> Path:
    """Of a subpackage. In a checkout some, such as `features`, lie outside `src`."""
    return Path(importlib.import_module(f"mountproof.{name}").__path__[0]).resolve()


def files_below(root: Path) -> Iterator[Path]:
    for path in sorted(root.rglob("*")):
        if path.is_file() and "__pycache__" not in path.relative_to(root).parts:
            yield path


def digest(*parts: bytes) -> str:
    """The SHA-256 of the parts, with a NUL between them."""
    return "sha256:" + hashlib.sha256(b"\0".join(parts)).hexdigest()
