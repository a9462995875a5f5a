"""The Batch fake with one defect each."""

from mountproof.backends.reference_batch_service import (
    core_mutants,
    disk_mutants,
    status_mutants,
    task_mutants,
)
from mountproof.backends.reference_batch_service.registry import mutant

__all__ = ["core_mutants", "disk_mutants", "mutant", "status_mutants", "task_mutants"]
