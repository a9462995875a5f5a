"""A container runnable beside a script runnable that does the same, in each runtime."""

import secrets
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from benchmarks.batch import JOB, TASK, output_of
from benchmarks.support import Row, medians
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fake import served_fake
from mountproof.runtime.images import ensure_image, fakes_build

ROUNDS, RUNNABLES = 9, 20
"""Many runnables in each job, or the start of its VM would hide their cost."""
TEXT = "cat /mnt/disks/conda/env.txt"
SCRIPT = {"script": {"text": TEXT}}
CONTAINER = {"container": {"imageUri": "debian", "entrypoint": "sh", "commands": ["-c", TEXT]}}
WORLD = {"containers": "run", "snapshots": {"conda": {"files": {"env.txt": "x"}}}}


def rows() -> Iterator[Row]:
    for runtime, image in (("process", None), ("container", ensure_image(fakes_build(), print))):
        with (
            served_fake("batch", image) as run_directory,
            closing(RemoteWorld(run_directory, "batch", WORLD)) as world,
        ):
            times = medians(ROUNDS, partial(_run, world, CONTAINER), partial(_run, world, SCRIPT))
        ours, beside = (1000 * each / RUNNABLES for each in times)
        yield Row(f"A container runnable / a script runnable, {runtime}", ours, beside, "ms", 2)


def _run(world: RemoteWorld, runnable: object) -> None:
    job = JOB | {"taskGroups": [{"taskSpec": TASK | {"runnables": [runnable] * RUNNABLES}}]}
    if (output := output_of(world, job, f"j{secrets.token_hex(4)}")) != "x" * RUNNABLES:
        raise RuntimeError(f"the runnables did not all read the disk: {output}")
