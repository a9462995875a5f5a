"""What the fake needs of the machine on which it is served."""

from functools import partial

from mountproof.fakes.batch.vm.ext4 import ToolError, find_tool
from mountproof.fakes.batch.vm.sandbox import isolation


def missing() -> list[str]:
    """A remedy for each thing that is lacking."""
    remedies = []
    for probe in (partial(find_tool, "mke2fs"), partial(find_tool, "debugfs"), isolation):
        try:
            probe()
        except ToolError as error:
            remedies.append(str(error))
    return remedies
