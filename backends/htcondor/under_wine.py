"""A Windows release directory, whose programs start through the shim."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mountproof.backends.htcondor.installation import Installation
from mountproof.backends.wine.programs import check_program, path_in_option
from mountproof.backends.wine.session import Session, windows_path
from mountproof.driver import DriverError

DAEMONS = ("master", "collector", "negotiator", "schedd", "shadow", "startd", "starter", "procd")


class WindowsInstallation(Installation):
    interpreter = (r"C:\windows\system32\cmd.exe", "/c")

    def __init__(self, options: Mapping[str, Any]) -> None:
        if "release_dir" not in options:
            raise DriverError(
                "set options.release_dir to the folder that holds bin/condor_master.exe: "
                "no build of HTCondor ships with mountproof"
            )
        self._release = path_in_option(options["release_dir"]).absolute()
        check_program(self._program("condor_master"))
        self._session = Session()
        self.directory = self._session.directory
        self.user = self._session.environment["USER"]

    def settings(self) -> Mapping[str, str]:
        programs = {name.upper(): self.path(self._program(f"condor_{name}")) for name in DAEMONS}
        folders = dict.fromkeys(("BIN", "SBIN", "LIB", "LIBEXEC"), self.path(self._release / "bin"))
        return {"RELEASE_DIR": self.path(self._release), **folders, **programs}

    def path(self, path: Path) -> str:
        return windows_path(path)

    def start(
        self, program: str, arguments: Sequence[str], config: Path, **options: Any
    ) -> "subprocess.Popen[bytes]":
        self._session.environment["CONDOR_CONFIG"] = self.path(config)
        return self._session.start(self._program(program), arguments, **options)

    def close(self) -> None:
        self._session.close()

    def _program(self, name: str) -> Path:
        return self._release / "bin" / f"{name}.exe"
