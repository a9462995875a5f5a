"""Defects that the `core` profile must catch."""

from __future__ import annotations

import json
import re
from typing import Any

from mountproof.backends.reference_datawarp.datawarp import CallFailed, DataWarp
from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.mutants.registry import mutant
from mountproof.backends.reference_datawarp.request import Reader, Rejected, Space


@mutant("paths-always", caught_by="DW-001")
class AsksForPathsAlways(Lifecycle):
    """Slurm 15.08.9: calls `paths` for a script that uses no buffer."""

    def needs_paths(self, job: Job) -> bool:
        return True

    def read_paths(self, job: Job) -> dict[str, str]:
        try:
            return super().read_paths(job)
        except CallFailed as failure:
            if "job_file_valid True" not in str(failure):
                raise
        return {}


@mutant("pre-run-always", caught_by="DW-002")
class MountsAlways(Lifecycle):
    """Slurm 15.08.11: calls `pre_run` for a script that uses no buffer."""

    def needs_mount(self, job: Job) -> bool:
        return True


@mutant("frees-used-reservation", caught_by="DW-003")
class FreesUsedReservation(Lifecycle):
    """Tears a reservation down with the job that used it."""

    def teardown(self, job: Job) -> None:
        for name in job.request.uses:
            self.datawarp.call(job, "teardown", "--token", name)
        super().teardown(job)


@mutant("drops-type", caught_by="DW-004")
class DropsType(Lifecycle):
    """Creates every reservation as scratch."""

    def create(self, job: Job, name: str, space: Space) -> None:
        space.type = "scratch"
        super().create(job, name, space)


@mutant("first-create-only", caught_by="DW-005")
class CreatesOnlyTheFirst(Lifecycle):
    """Ignores all but a script's first creation."""

    def missing(self, job: Job) -> dict[str, Space]:
        return dict(list(super().missing(job).items())[:1])


@mutant("creates-again", caught_by="DW-006")
class CreatesAgain(Lifecycle):
    """Asks DataWarp for a reservation that already exists."""

    def missing(self, job: Job) -> dict[str, Space]:
        return job.request.creates


@mutant("waits-for-destroyed", caught_by="DW-007")
class WaitsForDestroyed(Lifecycle):
    """Destroys a reservation, and then waits for it."""

    def has_reservations(self, job: Job) -> bool:
        if super().has_reservations(job):
            self.destroy_reservations(job)
        return super().has_reservations(job)


@mutant("datawarp-for-all", caught_by="DW-008")
class UsesDataWarpForAll(Lifecycle):
    """Sends plain jobs through DataWarp too."""

    def needs_datawarp(self, job: Job) -> bool:
        return True


@mutant("no-variables", caught_by="DW-009")
class SetsNoVariables(Lifecycle):
    """Does not put DataWarp's variables into the job's environment."""

    def needs_paths(self, job: Job) -> bool:
        return False


@mutant("first-variable-only", caught_by="DW-010")
class SetsOneVariable(Lifecycle):
    """Reads only the first line of the path file."""

    def read_paths(self, job: Job) -> dict[str, str]:
        return dict(list(super().read_paths(job).items())[:1])


@mutant("starts-before-mount", caught_by="DW-011")
class StartsBeforeMount(Lifecycle):
    """Starts the script without waiting for `pre_run`."""

    def mount(self, job: Job) -> None:
        job.variables = self.read_paths(job)
        job.process = self.launch(job)
        super().mount(job)


@mutant("leaks-after-failure", caught_by="DW-012")
class LeaksAfterFailure(Lifecycle):
    """Forgets the buffer of a job that failed."""

    def try_teardown(self, job: Job) -> bool:
        return job.outcome == "failed" or super().try_teardown(job)


@mutant("leaks-after-cancel", caught_by="DW-013")
class LeaksAfterCancel(Lifecycle):
    """Forgets the buffer of a job that was cancelled."""

    def try_teardown(self, job: Job) -> bool:
        return job.outcome == "cancelled" or super().try_teardown(job)


@mutant("cancel-spares-script", caught_by="DW-013")
class LeavesScriptRunning(Lifecycle):
    """Frees a cancelled job's buffer and lets its script run on."""

    def obey(self, job: Job, order: str) -> None:
        job.process = None
        super().obey(job, order)


@mutant("json-only", caught_by="DW-014")
class ReadsOnlyJson(DataWarp):
    """Takes a Python 2 listing for nonsense."""

    def decode(self, text: str) -> Any:
        return json.loads(text)


@mutant("needs-real-size", caught_by="DW-015")
class NeedsRealSize(Lifecycle):
    """Holds a job when `real_size` fails."""

    def check_size(self, job: Job) -> None:
        self.datawarp.call(job, "real_size", "--token", job.id)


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


@mutant("any-name", caught_by="DW-023")
class AcceptsAnyName(Reader):
    """Lets a reservation's name be absent, or look like a job's id."""

    def name(self, options: dict[str, str]) -> str:
        return options.get("name", "")


@mutant("no-validation", caught_by="DW-024")
class SkipsValidation(Lifecycle):
    """Never shows a script to `job_process`."""

    def validate(self, job: Job) -> None:
        pass


@mutant("no-continuation", caught_by="DW-025")
class IgnoresBackslashes(Reader):
    """Reads each line by itself."""

    def join_continued(self, text: str) -> str:
        return text


@mutant("whole-script", caught_by="DW-026")
class ReadsWholeScript(Reader):
    """Finds directives below the first command."""

    def comments(self, script: str) -> list[str]:
        return script.splitlines()


@mutant("no-wait-for-reservation", caught_by="DW-027")
class StartsWithoutReservation(Lifecycle):
    """Starts a job whose reservation does not exist yet."""

    def has_reservations(self, job: Job) -> bool:
        return True


@mutant("paths-at-submission", caught_by="DW-028")
class AsksForPathsAtSubmission(Lifecycle):
    """Slurm 15.08.8: fixes the variables when the job is submitted."""

    def validate(self, job: Job) -> None:
        super().validate(job)
        job.variables = self.read_paths(job)

    def needs_paths(self, job: Job) -> bool:
        return False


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


@mutant("cancel-ignored-in-queue", caught_by="DW-032")
class RunsCancelledJob(Lifecycle):
    """Ignores the cancellation of a job that is waiting."""

    def obey(self, job: Job, order: str) -> None:
        if job.phase != "queued":
            super().obey(job, order)


@mutant("no-unmount", caught_by="DW-033")
class NeverUnmounts(Lifecycle):
    """Never calls `post_run`."""

    def stage_out(self, job: Job) -> None:
        self.stage(job, "data_out")
        job.phase = "teardown"


@mutant("terabytes-as-gigabytes", caught_by="DW-016")
class ReadsTibAsGib(Reader):
    """Reads TiB as GiB."""

    def size(self, text: str) -> int:
        return super().size(text.replace("TiB", "GiB"))


@mutant("drops-ldbalance", caught_by="DW-038")
class DropsLoadBalancing(Lifecycle):
    """Creates a striped reservation where a load-balanced one is asked for."""

    def create(self, job: Job, name: str, space: Space) -> None:
        space.access = space.access.replace("ldbalance", "striped")
        super().create(job, name, space)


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


@mutant("one-continuation", caught_by="DW-037")
class JoinsOneContinuation(Reader):
    """Joins only the first two lines of a continued directive."""

    def join_continued(self, text: str) -> str:
        return text.replace("\\\n#DW", "", 1)


@mutant("first-line-only", caught_by="DW-026")
class StopsAtFirstComment(Reader):
    """Looks for no directive below a comment that is none."""

    def comments(self, script: str) -> list[str]:
        return super().comments(script.replace("\n# ", "\ntrue "))


@mutant("tears-down-first-and-never-unmounts", caught_by="DW-033")
class TearsDownFirstAndNeverUnmounts(NeverUnmounts):
    """Never calls `post_run`, and makes a harmless `teardown` before `setup`."""

    def setup(self, job: Job) -> None:
        self.try_teardown(job)
        super().setup(job)


@mutant("default-pool-only", caught_by="DW-019")
class ForgetsPoolsBeforeDefault(Reader):
    """Knows no pool that is listed before the default."""

    def pool(self, options: dict[str, str]) -> str:
        names = list(self.granularities)
        if super().pool(options) not in names[names.index(self.default_pool()) :]:
            raise Rejected("there is no such pool")
        return super().pool(options)


@mutant("short-listings", caught_by="DW-039")
class ReadsShortListings(DataWarp):
    """Reads no more of a listing than a pipe holds."""

    def decode(self, text: str) -> Any:
        return super().decode(text[: 2**16])
