"""The reference's mutants, by profile and subject."""

from mountproof.backends.reference_datawarp.mutants import (
    access,
    any_policy,
    core,
    hooks,
    laws,
    resilience,
    space,
    staging,
)
from mountproof.backends.reference_datawarp.mutants.registry import mutant

__all__ = [
    "access",
    "any_policy",
    "core",
    "hooks",
    "laws",
    "mutant",
    "resilience",
    "space",
    "staging",
]
