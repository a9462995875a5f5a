"""The reference's mutants, by profile and subject."""

from mountproof.backends.reference_datawarp.mutants import (
    access,
    any_policy,
    controller,
    core,
    hooks,
    laws,
    resilience,
    shapes,
    space,
    staging,
)
from mountproof.backends.reference_datawarp.mutants.registry import mutant

__all__ = [
    "access",
    "any_policy",
    "controller",
    "core",
    "hooks",
    "laws",
    "mutant",
    "resilience",
    "shapes",
    "space",
    "staging",
]
