"""The reference's mutants, one module for each profile and one for the laws."""

from mountproof.backends.reference_datawarp.mutants import access, core, laws, resilience, staging
from mountproof.backends.reference_datawarp.mutants.registry import mutant

__all__ = ["access", "core", "laws", "mutant", "resilience", "staging"]
