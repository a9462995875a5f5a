"""Defects in sizes, pools and free space, which the `core` profile must catch."""

from __future__ import annotations

import json
import re
import time

from mountproof.backends.reference_datawarp.datawarp import CallFailed, DataWarp
from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.mutants.registry import mutant
from mountproof.backends.reference_datawarp.request import Reader, Rejected, Space


@mutant("binary-gb", caught_by="DW-016")
class ReadsGbAsBinary(Reader):
    """Slurm before 17.02.6: GB is 2**30 bytes."""

    def size(self, text: str) -> int:
        return super().size(text.replace("GB", "GiB"))


@mutant("rounds-down", caught_by="DW-017")
class RoundsDown(Reader):
    """Rounds a request down to the granularity."""

    def round(self, size: int, pool: str) -> int:
        return size - size % self.granularities[pool] or size


@mutant("ignores-pool", caught_by="DW-018")
class IgnoresPool(Reader):
    """Takes all space from the default pool."""

    def pool(self, options: dict[str, str]) -> str:
        return self.default_pool()


@mutant("first-pool", caught_by="DW-019")
class UsesFirstPool(Reader):
    """Takes the first pool listed for the default."""

    def default_pool(self) -> str:
        return next(iter(self.granularities))


@mutant("ignores-swap", caught_by="DW-020")
class IgnoresSwap(Reader):
    """Allocates nothing for swap."""

    def add_swap(self, buffer: Space, swap: int) -> None:
        pass


@mutant("exact-size", caught_by="DW-021")
class DemandsExactSize(Lifecycle):
    """Holds a job whose buffer is larger than it asked for."""

    def check_size(self, job: Job) -> None:
        reply = self.datawarp.call(job, "real_size", "--token", job.id)
        if json.loads(reply)["capacity"] != job.request.buffer.size:
            raise CallFailed("real_size", reply)


@mutant("truncates-sizes", caught_by="DW-022")
class TruncatesSizes(Reader):
    """Drops a size's fraction."""

    def size(self, text: str) -> int:
        return super().size(re.sub(r"\.\d+", "", text))


@mutant("no-wait-for-space", caught_by="DW-029")
class IgnoresFreeSpace(Lifecycle):
    """Asks for space that the pool does not have."""

    def fits(self, pool: str, size: int, promises: list[dict[str, int]]) -> bool:
        return True


@mutant("whole-pool-free", caught_by="DW-030")
class TakesPoolForEmpty(DataWarp):
    """Reads a pool's size where it should read its free space."""

    def free_in(self, pool: dict[str, int]) -> int:
        return pool["quantity"] * pool["granularity"]


@mutant("counts-twice", caught_by="DW-031")
class CountsTwice(DataWarp):
    """Subtracts used space from a figure that already leaves it out."""

    def free_in(self, pool: dict[str, int]) -> int:
        return (2 * pool["free"] - pool["quantity"]) * pool["granularity"]


@mutant("terabytes-as-gigabytes", caught_by="DW-016")
class ReadsTibAsGib(Reader):
    """Reads TiB as GiB."""

    def size(self, text: str) -> int:
        return super().size(text.replace("TiB", "GiB"))


@mutant("never-fills-pool", caught_by="DW-034")
class NeverFillsPool(Lifecycle):
    """Wants more room than a request takes."""

    def fits(self, pool: str, size: int, promises: list[dict[str, int]]) -> bool:
        return super().fits(pool, size + 1, promises)


@mutant("keeps-count-after-failure", caught_by="DW-035")
class CountsFailedJobsSpace(Lifecycle):
    """Goes on counting the space of a job that failed."""

    def teardown(self, job: Job) -> None:
        if job.outcome == "failed":
            self.promised[job.id] = {job.request.buffer.pool: job.request.buffer.size}
        super().teardown(job)


@mutant("checks-each-request-alone", caught_by="DW-036")
class ChecksEachRequestAlone(Lifecycle):
    """Admits a job if its buffer fits, whatever its reservations take."""

    def claim_space(self, job: Job) -> bool:
        creates, job.request.creates = job.request.creates, {}
        try:
            return super().claim_space(job)
        finally:
            job.request.creates = creates


@mutant("default-pool-only", caught_by="DW-019")
class ForgetsPoolsBeforeDefault(Reader):
    """Knows no pool that is listed before the default."""

    def pool(self, options: dict[str, str]) -> str:
        names = list(self.granularities)
        if super().pool(options) not in names[names.index(self.default_pool()) :]:
            raise Rejected("there is no such pool")
        return super().pool(options)


@mutant("slow-and-no-wait-for-space", caught_by="DW-030")
class IgnoresFreeSpaceSlowly(IgnoresFreeSpace):
    """Asks for space that the pool does not have, and looks at its queue only every 3 s."""

    def queued(self, job: Job) -> None:
        self.wait(job, lambda: False, 3 - time.monotonic() % 3)
        super().queued(job)
