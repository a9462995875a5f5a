"""Steps that start the node anew for each of many layouts of drives and slots."""

from collections.abc import Iterator

from pytest_bdd import parsers, then

from mountproof.run.context import Context
from mountproof.steps.winvolume.layouts import Layouts
from mountproof.steps.winvolume.node import Node


@then(
    parsers.re(
        "(?P<check>a job runs in every slot|the slots offer the space of their volumes), "
        r"in part (?P<part>\d+) of (?P<parts>\d+) of the layouts that pair:"
    ),
    converters={"part": int, "parts": int},
)
def in_layouts(
    context: Context, node: Node, check: str, part: int, parts: int, datatable: list[list[str]]
) -> None:
    """Each row has an option, and its values with commas between them. The options are `volume`,
    `path`, `slots`, `directories`, `other volume`, `free space`, `limited by` and `reserve`.
    """
    for slots in _started(context, node, datatable, part, parts):
        if check == "a job runs in every slot":
            for slot in slots:
                node.must_run_job(slot)
        else:
            node.must_offer_its_volumes()


def _started(
    context: Context, node: Node, table: list[list[str]], part: int, parts: int
) -> Iterator[range]:
    """Yields the slots of each layout, once the node is ready with it."""
    layouts = Layouts(context)
    options = {option: values.split(", ") for option, values in table}
    for row in context.draw.pairwise(options, part, parts):
        settings = layouts.build(row)
        node.reserved_mib = settings.reserved_mib
        node.restart(*settings.execute)
        node.must_be_ready()
        yield range(1, len(settings.execute) + 1)
