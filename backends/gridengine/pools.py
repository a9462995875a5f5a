"""DataWarp's pools as consumable resources, and the filter that asks for them at submission."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path

from mountproof.backends.reference_datawarp_portable.request import (
    Failure,
    directives_of,
    read_request,
)


class Pools:
    """They are read once. Grid Engine keeps the account from then on."""

    def __init__(self) -> None:
        try:
            listing = json.loads(re.sub(r"u'(.*?)'", r'"\1"', _call("pools")))["pools"]
        except (Failure, ValueError, KeyError, TypeError):
            listing = []
        self.free = {f"pool{at}": pool["free"] for at, pool in enumerate(listing)}
        """Granules, by the name of the resource."""
        self._resources = {
            it["id"]: (f"pool{at}", it["granularity"]) for at, it in enumerate(listing)
        }

    def qsub_options(self, script: Path) -> list[str]:
        directives = directives_of(script.read_text("utf-8"))
        if not directives:
            return []
        _call("job_process", "--job", str(script))
        pool, size = read_request(directives)
        if pool not in self._resources:
            raise Failure(f"there is no pool {pool}")
        resource, granularity = self._resources[pool]
        granules = -(-size // granularity)
        return ["-l", f"{resource}={granules}", "-v", f"BUFFER_CAPACITY={pool}:{size}"]


def _call(function: str, *arguments: str) -> str:
    command = [os.environ["DW_WLM_CLI"], "--function", function, *arguments]
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if done.returncode:
        raise Failure(f"{function}: {done.stdout}{done.stderr}".strip())
    return done.stdout
