"""The default run in containers, beside the same as local processes."""

from collections.abc import Iterator
from functools import partial

from benchmarks.runs import certify
from benchmarks.support import Row, medians


def rows() -> Iterator[Row]:
    certify("--runtime=container", "-m", "DW-001 or GS-001")  # Builds the images.
    runs = [partial(certify, f"--runtime={runtime}") for runtime in ("container", "process")]
    contained, local = medians(1, *runs)
    yield Row("The default run in containers / as local processes", contained, local, "s", 1.5)
    yield Row("The default run in containers / a minute", contained, 60, "s", 1)
