"""Mutants whose defect shows only when their container really runs."""

from mountproof.backends.reference_batch.container_job import ContainerJob
from mountproof.backends.reference_batch.job_file import Json
from mountproof.backends.reference_batch.registry import job_mutant


@job_mutant("container-without-script", caught_by="GB-003")
class LeavesTheScriptOut(ContainerJob):
    """Starts a container that succeeds at once, and never runs the script."""

    def container(self) -> Json:
        return {**super().container(), "commands": ["-c", "exit 0"]}


@job_mutant("bind-at-another-path", caught_by="GB-016")
class BindsElsewhere(ContainerJob):
    """Binds storage at one path, and tells the script another."""

    def bind(self, storage: Json) -> str:
        return f"{self.mount_path(storage)}:/elsewhere/{self.device_name(storage)}"


@job_mutant("bind-of-another-folder", caught_by="GB-020")
class BindsAnotherFolder(ContainerJob):
    """Binds a folder of the boot disk, which Docker makes, at the path of the job's disk."""

    def bind(self, storage: Json) -> str:
        return f"/var/{self.device_name(storage)}:{self.path_for_script(storage)}"


@job_mutant("bind-ends-in-colon", caught_by="GB-016")
class EndsABindInAColon(ContainerJob):
    """Cromwell before pull request 7240: writes the colon before a bind's empty options."""

    def bind(self, storage: Json) -> str:
        return f"{super().bind(storage)}:"


@job_mutant("bucket-for-root", caught_by="GB-034")
class RunsAsAnotherUser(ContainerJob):
    """Nextflow issue 4880: runs the script as user 1000, on a bucket that is mounted for root."""

    def container(self) -> Json:
        return {**super().container(), "options": "--user 1000"}
