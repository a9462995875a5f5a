"""One call of `dw_wlm_cli`, beside the start of a Python that does nothing."""

import subprocess
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from benchmarks.support import Row, medians
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fake import served_fake


def rows() -> Iterator[Row]:
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    with (
        served_fake("datawarp") as run_directory,
        closing(RemoteWorld(run_directory, "datawarp", {})) as world,
    ):
        call = [world.environment["DW_WLM_CLI"], "--function", "pools"]
        idle = ["/usr/bin/python3", "-IS", "-c", "pass"]
        ours, beside = medians(200, partial(run, call), partial(run, idle))
    yield Row(
        "One `dw_wlm_cli` call / `python3 -IS -c pass`", ours * 1000, beside * 1000, "ms", 2.5
    )
