"""Buffers as real directories, and the links that stand for their mounts."""

import contextlib
import shutil
from collections.abc import Mapping
from pathlib import Path

from mountproof.fakes.core.files import make_folder, remove_tree
from mountproof.fakes.datawarp.model import Instance


class Storage:
    def __init__(self, workspace: Path) -> None:
        self.root = workspace / "datawarp"
        make_folder(self.root / "buffers")
        make_folder(self.root / "mounts")

    def directory(self, instance: Instance, mode: str | None = None) -> Path:
        return self._home(instance) / (mode or next(iter(instance.configurations)))

    def mount_point(self, token: str, variable: str) -> Path:
        return self.root / "mounts" / token / variable.removeprefix("DW_")

    def create(self, instance: Instance) -> None:
        for mode in instance.configurations:
            make_folder(self.directory(instance, mode))

    def fill(self, instance: Instance, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            path = self.directory(instance) / name
            make_folder(path.parent)
            path.write_text(text, encoding="utf-8")
            path.chmod(0o666)

    def destroy(self, instance: Instance) -> None:
        remove_tree(self._home(instance))

    def mount(self, token: str, directories: Mapping[str, Path]) -> None:
        self.unmount(token)
        for variable, directory in directories.items():
            link = self.mount_point(token, variable)
            make_folder(link.parent)
            link.symlink_to(directory)

    def unmount(self, token: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self.root / "mounts" / token)

    def _home(self, instance: Instance) -> Path:
        return self.root / "buffers" / str(instance.id)
