"""The reference's mutants, by profile and subject."""

from mountproof.backends.reference_datawarp.mutants import (
    access,
    core,
    laws,
    resilience,
    space,
    staging,
)
from mountproof.backends.reference_datawarp.mutants.registry import mutant

__all__ = ["access", "core", "laws", "mutant", "resilience", "space", "staging"]
