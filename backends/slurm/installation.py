"""Finding one Slurm's programs, plugins and version."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from mountproof.driver import DriverError

OLDEST = (15, 8)
SYSTEM_PROGRAMS = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
PROGRAMS = ("slurmctld", "slurmd", "slurmstepd", "sbatch", "scancel", "scontrol", "sinfo", "squeue")
# Source builds and RPMs use lib/slurm or lib64/slurm; Debian uses lib/TRIPLET/slurm-wlm.
PLUGIN_FOLDERS = ("lib*/slurm*", "lib/*-linux-*/slurm*")
PLUGINS = {
    "datawarp": (("datawarp", "cray"), "the json-c headers"),  # renamed in 19.05
    "lua": (("lua",), "the headers of json-c and Lua, from 21.08 on"),
}


class Installation:
    """A Slurm below one prefix. It need not be where it was built for."""

    def __init__(self, prefix: str | None, plugin: str = "datawarp") -> None:
        self.prefix = Path(prefix).expanduser().resolve() if prefix else _installed_prefix()
        self._search_path = f"{self.prefix}/sbin:{self.prefix}/bin"
        self.programs = {name: self.own_program(name) for name in PROGRAMS}
        self.programs["munged"] = self._munged()
        self.plugin = self._plugin(plugin)
        self.is_lua = plugin == "lua"
        self.version = self._version()
        self.release = tuple(int(part) for part in re.findall(r"\d+", self.version)[:3])
        if self.release < OLDEST:
            raise DriverError(f"Slurm {self.version} is too old: the driver needs 15.08 or later")

    def environment(self) -> dict[str, str]:
        """The whole environment of Slurm's programs, so no inherited SLURM_* can redirect them."""
        folder = self.plugin.parent
        return {
            "PATH": f"{self._search_path}:{os.environ.get('PATH', SYSTEM_PROGRAMS)}",
            "LD_LIBRARY_PATH": f"{folder}:{folder.parent}",
            "LC_ALL": "C",
        }

    def own_program(self, name: str) -> str:
        # Up to Debian 12, a daemon gets its plain name only when the package is installed.
        spellings = (shutil.which(each, path=self._search_path) for each in (name, f"{name}-wlm"))
        found = next(filter(None, spellings), None)
        if not found:
            raise DriverError(
                f"{self.prefix} has no {name} in bin/ or sbin/. "
                "Set options.prefix to the --prefix of a complete Slurm installation."
            )
        return found

    def _munged(self) -> str:
        path = f"{self._search_path}:{os.environ.get('PATH', '')}:{SYSTEM_PROGRAMS}"
        found = shutil.which("munged", path=path)
        if not found:
            raise DriverError("munged was not found. Install MUNGE, or put its folder on the PATH.")
        return found

    def _plugin(self, wanted: str) -> Path:
        names, needs = PLUGINS[wanted]
        for name in names:
            for folder in PLUGIN_FOLDERS:
                for plugin in sorted(self.prefix.glob(f"{folder}/burst_buffer_{name}.so")):
                    return plugin
        raise DriverError(
            f"The Slurm in {self.prefix} has no burst_buffer_{wanted}.so. "
            f"Slurm builds that plugin only when configure finds {needs}."
        )

    def _version(self) -> str:
        # The client programs read a configuration before they print their version.
        answer = subprocess.run(
            [self.programs["slurmd"], "-V"],
            env={**self.environment(), "SLURM_CONF": os.devnull},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        found = re.search(r"\d+\.\d+\.\d+\S*", answer.stdout)
        if not found:
            raise DriverError(f"slurmd -V printed no version: {answer.stdout}{answer.stderr}")
        return found.group()


def _installed_prefix() -> Path:
    found = shutil.which("slurmctld", path=f"{os.environ.get('PATH', '')}:{SYSTEM_PROGRAMS}")
    if not found:
        raise DriverError(
            "slurmctld was not found. Use --runtime container, or name a Slurm installation "
            "with options.prefix in a backend.toml."
        )
    return Path(found).resolve().parent.parent
