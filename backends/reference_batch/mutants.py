"""`reference-batch` with one defect each. Most were once reported against a real client."""

from mountproof.backends.reference_batch import (
    call_mutants,
    container_mutants,
    file_mutants,
    job_mutants,
    machine_mutants,
    restart_mutants,
)
from mountproof.backends.reference_batch.registry import mutant

__all__ = [
    "call_mutants",
    "container_mutants",
    "file_mutants",
    "job_mutants",
    "machine_mutants",
    "mutant",
    "restart_mutants",
]
