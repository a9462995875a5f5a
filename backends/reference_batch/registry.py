"""The one registry that every module of mutants fills."""

from collections.abc import Callable

from mountproof.backends.mutation import Mutants
from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.job_file import JobFile
from mountproof.backends.reference_batch.staging import Staging

mutant = Mutants()


def job_mutant(name: str, *, caught_by: str) -> Callable[[type[JobFile]], type[JobFile]]:
    """Register the correct client with a defective job file."""

    def register(job_file: type[JobFile]) -> type[JobFile]:
        members = {"job_file": job_file, "__doc__": job_file.__doc__}
        mutant(name, caught_by=caught_by)(type(job_file.__name__, (Client,), members))
        return job_file

    return register


def staging_mutant(name: str, *, caught_by: str) -> Callable[[type[Staging]], type[Staging]]:
    """Register the correct client with a defective way to copy files."""

    def register(staging: type[Staging]) -> type[Staging]:
        members = {"staging": staging, "__doc__": staging.__doc__}
        job_mutant(name, caught_by=caught_by)(type(staging.__name__, (JobFile,), members))
        return staging

    return register
