"""Jobs with drawn values and crossed options. The laws judge what each was given."""

from typing import Any

from pytest_bdd import given, parsers, then

from mountproof.base.errors import Nonconformance
from mountproof.run.jobs import Job
from mountproof.steps.datawarp.buffer_steps import is_copy
from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.datawarp.drawn_jobs import (
    POOL_BYTES,
    UNITS,
    Ending,
    JobText,
    draw_capacity,
    draw_ending,
)
from mountproof.steps.datawarp.home import Home
from mountproof.steps.datawarp.job_steps import script_pauses
from mountproof.steps.datawarp.scripts import Scripts

LAYOUTS = ("plain", "continued", "spaced", "commented")
POOLS = (None, "first", "default", "last")
ENDINGS = ("exit 0", "low status", "high status", "signal", "cancel")
SHARE = "part {part:d} of {parts:d}"


@given("three large pools of drawn granularities, with the default in the middle")
def drawn_pools(cluster: Cluster) -> None:
    """The first has granules of at most 16 bytes, so that any misread size shows."""
    draw = cluster.context.draw
    cluster.pools = {"first": "wlm_pool", "default": draw.name("pool"), "last": draw.name("pool")}
    granularities = (
        2 ** draw.integer("granularity, as a power of 2", 0, 4),
        draw.integer("granularity in MiB", 1, 300) * 2**20,
        draw.integer("granularity in GiB", 1, 300) * 2**30,
    )
    for name, granularity in zip(cluster.pools.values(), granularities, strict=True):
        cluster.world.call("set_pool", name=name, size=POOL_BYTES, granularity=granularity)
    cluster.configure(default_pool=cluster.pools["default"])


@then(parsers.parse('a {kind:w} of a drawn size in each of the units "{units}" is allocated'))
def each_unit(cluster: Cluster, recorder: Scripts, kind: str, units: str) -> None:
    """`buffer` takes a job for each unit; `reservation` takes one job for all."""
    context = cluster.context
    spellings = [unit.strip().removeprefix("bytes") for unit in units.split(",")]
    texts = (
        [JobText(context.draw) for _ in spellings] if kind == "buffer" else [JobText(context.draw)]
    )
    for at, unit in enumerate(spellings):
        space = {"capacity": draw_capacity(context.draw, UNITS[UNITS.index(unit)])}
        space["pool"] = cluster.pools["first"]
        if kind == "buffer":
            texts[at].add("#DW jobdw", space | {"access_mode": "striped", "type": "scratch"})
        else:
            texts[0].add("#BB create_persistent", space | {"name": context.draw.name("name")})
    for job in [Job(context, recorder, str(text)) for text in texts]:
        job.must_succeed()


@then(parsers.parse(f"jobs that cross the options of a buffer get it, {SHARE}"))
def buffer_options(cluster: Cluster, recorder: Scripts, home: Home, part: int, parts: int) -> None:
    """Access modes, pool, layout of the directives, and how the script ends."""
    options: dict[str, Any] = {
        "access": ("striped", "private", "striped,private"),
        "pool": POOLS,
        "layout": LAYOUTS,
        "ending": ENDINGS,
    }
    for row in cluster.context.draw.pairwise(options, part, parts):
        text = JobText(cluster.context.draw, row["layout"])
        _add_buffer(text, cluster.pools.get(row["pool"]), row["access"])
        places = [f"$DW_JOB_{mode.upper()}" for mode in row["access"].split(",")]
        copies = [_copy_through(text, home, place) for place in places]
        _run(cluster, recorder, text, draw_ending(text.draw, row["ending"]))
        _must_have_arrived(cluster, home, copies)


@then(parsers.parse(f"jobs that cross the options of a reservation get it, {SHARE}"))
def reservation_options(
    cluster: Cluster, recorder: Scripts, home: Home, part: int, parts: int
) -> None:
    """Access, type, pool, layout, a buffer beside it, and how the script ends.

    A second job destroys the reservation; a bystander must outlive them all.
    """
    draw = cluster.context.draw
    options: dict[str, Any] = {
        "access": (None, "striped", "private", "ldbalance"),
        "type": (None, "scratch", "cache"),
        "pool": POOLS,
        "layout": LAYOUTS,
        "buffer": (False, True),
        "ending": ("exit 0", "low status", "cancel"),
    }
    for row in draw.pairwise(options, part, parts):
        name, text = draw.name("name"), JobText(draw, row["layout"])
        # Neither name may be taken for the other, though one begins with it.
        bystander = {"name": f"{name}_2", "capacity": draw_capacity(draw)}
        kind = {
            "access": row["access"],
            "type": row["type"],
            "pool": cluster.pools.get(row["pool"]),
        }
        text.add("#BB create_persistent", {"name": name, "capacity": draw_capacity(draw), **kind})
        text.add("#BB create_persistent", bystander)
        if row["buffer"]:
            _add_buffer(text, cluster.pools.get(draw.choice("pool", POOLS) or ""), "striped")
        if draw.choice("reversed", (False, True)):
            text.directives.reverse()
        _run(cluster, recorder, text, draw_ending(draw, row["ending"]))
        text = JobText(draw, row["layout"])
        text.add("#BB destroy_persistent", {"name": name})
        text.add("#DW persistentdw", {"name": f"{name}_2"})
        copy = _copy_through(text, home, f"$DW_PERSISTENT_STRIPED_{name}_2")
        _run(cluster, recorder, text, draw_ending(draw, "exit 0"))
        _must_have_arrived(cluster, home, [copy])


@then(parsers.parse(f"jobs that cross the options of staging get their data, {SHARE}"))
def staging_options(cluster: Cluster, recorder: Scripts, home: Home, part: int, parts: int) -> None:
    """A file, a directory or nothing in each direction; layout; and how the script ends."""
    draw = cluster.context.draw
    options: dict[str, Any] = {
        "in": (None, "file", "directory"),
        "out": (None, "file", "directory"),
        "layout": LAYOUTS[:2],
        "ending": (*ENDINGS, "hurry") if cluster.has("hurry") else ENDINGS,
    }
    for row in draw.pairwise(options, part, parts):
        text = JobText(draw, row["layout"])
        _add_buffer(text, None, "striped")
        inward = [_stage(text, home, "in", row["in"])] if row["in"] else []
        outward = [_stage(text, home, "out", row["out"])] if row["out"] else []
        job = _run(cluster, recorder, text, draw_ending(draw, row["ending"]))
        _must_have_arrived(cluster, home, inward + outward * (row["ending"] != "hurry"))
        if row["ending"] == "hurry" and outward and cluster.calls_for(job, "data_out"):
            raise Nonconformance(f"the stage-out of {job} is skipped", '"data_out" was called')


def _add_buffer(text: JobText, pool: str | None, access: str) -> None:
    space = {"capacity": draw_capacity(text.draw), "pool": pool}
    text.add("#DW jobdw", space | {"access_mode": access, "type": "scratch"})


def _new_file(text: JobText, home: Home) -> str:
    """The name of a folder of `home`, which holds the file `data`."""
    folder = text.draw.name("folder")
    home.create(f"{folder}/data")
    return folder


def _copy_through(text: JobText, home: Home, place: str) -> str:
    folder = _new_file(text, home)
    text.commands.append(f'cp {{home}}/{folder}/data "{place}/{folder}"')
    text.commands.append(f'cp "{place}/{folder}" {{home}}/{folder}.copy')
    return folder


def _stage(text: JobText, home: Home, direction: str, kind: str) -> str:
    folder = _new_file(text, home)
    outside, inside = f"{{home}}/{folder}", f"$DW_JOB_STRIPED/{folder}"
    leaf = "/data" * (kind == "file")
    if direction == "in":
        paths = {"source": outside + leaf, "destination": inside + leaf}
        text.commands.append(f'cp "{inside}/data" {outside}.copy')
    else:
        paths = {"source": inside + leaf, "destination": f"{outside}.copy" if leaf else "{home}"}
        text.commands.append(f'mkdir "{inside}"; cp {outside}/data "{inside}/data"')
        text.commands += [] if leaf else [f'mv "{inside}/data" "{inside}/{folder}.copy"']
    text.add(f"#DW stage_{direction}", paths | {"type": kind})
    return folder


def _run(cluster: Cluster, recorder: Scripts, text: JobText, ending: Ending) -> Job:
    text.commands.append(ending.commands)
    job = Job(cluster.context, recorder, str(text))
    if ending.order:
        script_pauses(recorder, job)
        cluster.order(job, ending.order)
    job.must_reach(*ending.states)
    job.must_have_run()
    return job


def _must_have_arrived(cluster: Cluster, home: Home, folders: list[str]) -> None:
    for folder in folders:
        is_copy(cluster, home, f"{folder}.copy", f"{folder}/data")
