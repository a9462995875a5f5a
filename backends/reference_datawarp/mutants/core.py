"""Defects in requests and in a job's phases, which the `core` profile must catch."""

from __future__ import annotations

import json
from typing import Any

from mountproof.backends.reference_datawarp.datawarp import CallFailed, DataWarp
from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.mutants.registry import mutant
from mountproof.backends.reference_datawarp.request import Reader, Space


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


@mutant("drops-ldbalance", caught_by="DW-038")
class DropsLoadBalancing(Lifecycle):
    """Creates a striped reservation where a load-balanced one is asked for."""

    def create(self, job: Job, name: str, space: Space) -> None:
        space.access = space.access.replace("ldbalance", "striped")
        super().create(job, name, space)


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


@mutant("short-listings", caught_by="DW-039")
class ReadsShortListings(DataWarp):
    """Reads no more of a listing than a pipe holds."""

    def decode(self, text: str) -> Any:
        return super().decode(text[: 2**16])
