"""The classes from which the fake is built, of which a mutant or a test may replace some."""

from typing import TypeVar

Part = TypeVar("Part")


class Parts:
    def __init__(self, *replacements: type) -> None:
        """Each replacement is a subclass of the part that it stands in for."""
        self._replacements = {part: each for each in replacements for part in each.__mro__}

    def __getitem__(self, part: type[Part]) -> type[Part]:
        return self._replacements.get(part, part)


STANDARD_PARTS = Parts()
