"""Turns one row of a pairwise table into drives and slots, and draws what the row leaves open."""

import string
from collections.abc import Mapping

from pydantic import ByteSize, TypeAdapter

from mountproof.base.errors import HarnessError
from mountproof.base.limits import MIB
from mountproof.fakes.winvolume.config import Kind
from mountproof.fakes.winvolume.volumes import CLUSTER
from mountproof.run.context import Context
from mountproof.steps.winvolume.protocol import NodeSettings

DEFAULTS = {
    "volume": "fixed",
    "path": "plain",
    "slots": "1",
    "directories": "one each",
    "other volume": "none",
    "free space": "1GiB to 3GiB",
    "limited by": "size",
    "reserve": "none",
}
PATHS = {
    "plain": r"{root}\{name}",
    "spaces": r"{root}\Batch jobs\{name} scratch",
    "deep": r"{root}\Program Data\Grid\node\local\var\lib\execute\{name}",
    "punctuation": r"{root}\Grid (x64)\v1.2_{name}-a",
    "final backslash": "{root}\\{name}\\",
    "small letter": r"{small_root}\{name}",
    "root": "{root}\\",
    "forward slashes": "{root}/Grid/{name}",
    "accents": r"{root}\Données\作業 {name}",
    "shell signs": r"{root}\R&D\{name} 100%",
}
LETTERS = string.ascii_uppercase[3:-1]
"""`C:` is the boot drive, and `Z:` is Wine's."""


class Layouts:
    """Each gets drive letters that no earlier one had."""

    def __init__(self, context: Context) -> None:
        self._world = context.world
        self._draw = context.draw
        self._letters = list(LETTERS)

    def build(self, row: Mapping[str, str]) -> NodeSettings:
        if unknown := row.keys() - DEFAULTS.keys():
            raise HarnessError(f"a layout has no option {min(unknown)!r}")
        options = {**DEFAULTS, **row}
        free = self._bytes("free space", options["free space"])
        root = self._attach(Kind(options["volume"]), free, options["limited by"])
        execute = self._directories(root, options)
        if (other := options["other volume"]) != "none":
            # A twin has the same kind and size. Neither makes it the same volume.
            kind = Kind(options["volume"] if other == "twin" else other)
            size = free if other == "twin" else free + self._bytes("more space", "1GiB to 2GiB")
            other_root = self._attach(kind, size, options["limited by"])
            # Between the others, so that a volume's slots are not all neighbours.
            place = self._draw.integer("other slot's index", len(execute) > 1, len(execute) - 1)
            execute.insert(place, self._directory(other_root, options["path"]))
        return NodeSettings(execute=execute, reserved_mib=self._reserve(options["reserve"], free))

    def _attach(self, kind: Kind, free: int, limit: str) -> str:
        if not self._letters:
            raise HarnessError("the layouts need more drive letters: divide them into more parts")
        root = f"{self._draw.choice('drive letter', self._letters)}:"
        self._letters.remove(root[0])
        if kind is Kind.FOLDER:
            self._world.call("attach", name=root, size=free // 4)
            root += rf"\Mount\{self._draw.name('mounted folder')}"
        sizes = {
            "size": {"size": free},
            "other files": {"size": 2 * free, "used": free},
            "quota": {"size": 2 * free, "quota": free},
        }
        self._world.call("attach", name=root, kind=kind, **sizes[limit])
        return root

    def _directories(self, root: str, options: Mapping[str, str]) -> list[str]:
        low, _, high = options["slots"].partition(" to ")
        count = self._draw.integer("slots", int(low), int(high or low))
        name = self._draw.name("directory")
        # With one each, every name begins with the one before it.
        lengths = {"one each": range(count), "shared": [0] * count}[options["directories"]]
        return [self._directory(root, options["path"], name + "x" * length) for length in lengths]

    def _directory(self, root: str, form: str, name: str = "Execute") -> str:
        return PATHS[form].format(root=root, small_root=root[0].lower() + root[1:], name=name)

    def _reserve(self, text: str, free: int) -> int:
        if text == "none":
            return 0
        return (free // 3 if text == "a third" else self._bytes("reserve", text)) // MIB

    def _bytes(self, label: str, text: str) -> int:
        """A size or `A to B`, in whole clusters."""
        sizes = [_SIZE.validate_python(size) // CLUSTER for size in text.split(" to ")]
        return CLUSTER * self._draw.integer(f"{label}, in clusters", sizes[0], sizes[-1])


_SIZE = TypeAdapter(ByteSize)
