"""The histories that `mountproof explore` makes for a workload manager."""

from collections.abc import Collection, Iterator
from itertools import zip_longest

from mountproof.catalog.grammar import Grammar, History, PlannedJob, with_argument

SUBMISSION, SCRIPT = "submission", "script"
PLACES = {SUBMISSION: "the queue", SCRIPT: "its script"}
# `job_process` and `paths` are never held, as a backend may answer nothing while they run.
PHASES = (SUBMISSION, "setup", "data_in", "pre_run", SCRIPT, "post_run", "data_out", "teardown")
FAULTS = {
    f"{function} fails": f'"{function}" fails once for the next job'
    for function in ("setup", "data_in", "paths", "pre_run", "post_run", "data_out", "teardown")
}
ORDERS = {
    "cancel": "cancelled",
    "hurry": "cancelled in a hurry",
    "requeue": "requeued",
    "release": "released",
}
STAGE_IN = "#DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data"
STAGE_OUT = "#DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result"
ENDINGS = {"exits 1": "exit 1", "is killed": "die KILL"}


def grammar(offered: Collection[str]) -> Grammar:
    """`offered` holds the backend's capabilities and profiles, which say what its driver knows."""
    stages, recovers = "staging" in offered, "resilience" in offered
    has = {
        "cancel": True,
        "hurry": "hurry" in offered and (stages or recovers),
        "requeue": "requeue" in offered and stages,
        "release": "holds" in offered and recovers,
        "restart": recovers,
    }
    actions = [action for action in has if has[action]]
    traits = [
        ("", "ignores SIGTERM"),
        ("", "", "", *ENDINGS),
        (*[""] * 9, "fills the pool"),
    ]
    if stages:
        traits += [("", "", "stages in"), ("", "stages out", "stages out", "stages out")]
    if recovers:
        traits.append((*[""] * 2 * len(FAULTS), *FAULTS))
    if "reservations" in offered:
        traits.append((*[""] * 9, "creates a reservation"))
    return Grammar(
        traits=traits,
        actions={it: actions if it == SUBMISSION else [*actions, "let go"] for it in PHASES},
        steps=_steps,
        repeating=("requeue", "release"),
    )


def _steps(history: History) -> Iterator[str]:
    if any("stages in" in job.traits for job in history):
        yield 'Given a file "data"'
    for number, job in enumerate(history, 1):
        yield from (f"When {FAULTS[trait]}" for trait in job.traits if trait in FAULTS)
        calls = ["" if stop.phase in PLACES else stop.phase for stop in job.stops]
        yield from (f'When "{call}" is held for the next job' for call in calls[:1] if call)
        yield with_argument("When a job is submitted with:", ['"""', *_script(job, number), '"""'])
        for stop, next_call in zip_longest(job.stops, calls[1:]):
            yield "When the job gets as far as " + PLACES.get(stop.phase, f'"{stop.phase}"')
            if next_call:
                yield f'When "{next_call}" is held for the job'
            yield from (f"When {_action(action)}" for action in stop.actions)
    yield "Then everything is let go, and the laws hold"


def _action(action: str) -> str:
    if action in ORDERS:
        return f"the job is {ORDERS[action]}, unless it has ended"
    return {"restart": "the controller restarts", "let go": "the job is let go"}[action]


def _script(job: PlannedJob, number: int) -> Iterator[str]:
    if "creates a reservation" in job.traits:
        yield f"#BB create_persistent name=kept{number} capacity=2GiB access=striped type=scratch"
    capacity = "600GiB" if "fills the pool" in job.traits else "1GiB"
    yield f"#DW jobdw capacity={capacity} access_mode=striped type=scratch"
    if "stages in" in job.traits:
        yield STAGE_IN
    if "stages out" in job.traits:
        yield from (STAGE_OUT, 'echo done > "$DW_JOB_STRIPED/out"')
    if "ignores SIGTERM" in job.traits:
        yield "trap '' TERM"
    if any(stop.phase == SCRIPT for stop in job.stops):
        yield "pause"
    yield from (ENDINGS[trait] for trait in job.traits if trait in ENDINGS)
