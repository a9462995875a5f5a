"""Mutants: copies of a backend with exactly one defect each, which prove that a check can fail."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Variant = TypeVar("Variant", bound=type)


class Mutants:
    """A backend's registry. The module that backend.toml names holds one, called `mutant`."""

    def __init__(self) -> None:
        self.classes: dict[str, Any] = {}
        self.caught_by: dict[str, str] = {}

    def __call__(self, name: str, *, caught_by: str) -> Callable[[Variant], Variant]:
        """Register a class. The first line of its docstring says what its defect is."""

        def register(variant: Variant) -> Variant:
            if name in self.classes:
                raise ValueError(f"two mutants are called {name}")
            self.classes[name] = variant
            self.caught_by[name] = caught_by
            return variant

        return register

    def choose(self, options: dict[str, Any], correct: Variant) -> Variant:
        """The class that a driver's `options` ask for."""
        chosen: Variant = self.classes[options["mutant"]] if "mutant" in options else correct
        return chosen
