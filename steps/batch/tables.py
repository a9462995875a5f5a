"""Jobs that a table describes, with values drawn from the run's seed.

A cell is a value, a range `2..9`, or a choice `a or b`. An empty cell, or `-`, asks for nothing.
"""

import re
from collections.abc import Iterator, Mapping
from signal import Signals

from mountproof.base.errors import HarnessError
from mountproof.run.draw import Draw
from mountproof.steps.batch.history import PREEMPTED
from mountproof.steps.batch.order import Order
from mountproof.steps.batch.protocol import Kind
from mountproof.steps.batch.service import Service

Row = dict[str, str]

NUMBERS = ("tasks", "time_limit_seconds", "retries", "preemption_retries", "exit_status")
OPTIONS = (*NUMBERS, "machine_type", "template", "spot", "signal", "sleep_seconds", "prints")
"""The columns about the job itself, without its storage and the service's failures."""
KINDS_WITH = {
    "type": (Kind.BLANK, Kind.IMAGE, Kind.SNAPSHOT),
    "size_gb": (Kind.BLANK, Kind.LOCAL_SSD, Kind.IMAGE, Kind.SNAPSHOT),
    "read_only": (Kind.IMAGE, Kind.SNAPSHOT, Kind.BUCKET),
    "mount_options": tuple(Kind),
}
"""Each column about storage, and the kinds for which it means something."""
RAREST_FIRST = (
    *("preemption_retries", *reversed(KINDS_WITH), "storage"),
    *("retries", "spot", "machine_type", "time_limit_seconds", "tasks"),
)
VM_FAILURES = (50002, 50003, 50006)


def drawn(draw: Draw, row: Mapping[str, str]) -> Row:
    values = {}
    for column, cell in row.items():
        value = draw.choice(column, cell.split(" or ")) if " or " in cell else cell
        if bounds := re.fullmatch(r"(\d+)\.\.(\d+)", value):
            value = str(draw.integer(column, int(bounds[1]), int(bounds[2])))
        if value not in ("", "-"):
            values[column] = value
    return values


def simplified(row: Row) -> Iterator[Row]:
    """The row, then with ever fewer options, so that one refusal does not hide the others."""
    yield row
    for column in RAREST_FIRST:
        if column in row:
            row = {name: cell for name, cell in row.items() if name != column}
            yield row


def with_failures_to_retry(draw: Draw, row: Row) -> Row:
    """Only a failure shows the retries of a backend that sends a job again by itself."""
    codes = []
    if "retries" in row and "exit_status" not in row:
        codes = [draw.choice("failure", VM_FAILURES)] * int(row["retries"])
    elif "preemption_retries" in row and "spot" in row and "retries" not in row:
        codes = [PREEMPTED] * int(row["preemption_retries"])
    return {**row, "failures": " ".join(map(str, codes))}


def order_of(draw: Draw, service: Service, row: Row) -> Order:
    order = Order(
        machine_type=row.get("machine_type"),
        spot=row.get("spot") == "yes",
        signal=Signals[row["signal"]] if "signal" in row else None,
        seconds=int(row.get("sleep_seconds", 0)),
        prints=row.get("prints") == "yes",
        failures=[int(code) for code in row.get("failures", "").split()],
    )
    for column in row.keys() & NUMBERS:
        setattr(order, column, int(row[column]))
    if template := row.get("template"):
        order.template = _template(service, template)
    if kind := row.get("storage"):
        members = {name: row.get(name) for name, kinds in KINDS_WITH.items() if kind in kinds}
        name = f"{draw.name('storage')}-{kind}"
        order.wanted.append(service.prepare_storage({"name": name, "kind": kind, **members}))
    return order


def _template(service: Service, sort: str) -> str:
    if sort not in ("standard", "spot", "missing"):
        raise HarnessError(f"a template is standard, spot or missing, not {sort!r}")
    return "never-made" if sort == "missing" else service.prepare_template(spot=sort == "spot")
