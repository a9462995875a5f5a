"""The histories that `mountproof explore` makes for a client of Batch."""

from collections.abc import Collection, Iterator

from mountproof.catalog.grammar import Grammar, History, PlannedJob, with_argument

PHASES = ("queued", "scheduled", "running")
OPTIONS = {
    "has two tasks": ("tasks", "2"),
    "exits 3": ("exit_status", "3"),
    "is killed": ("signal", "SIGKILL"),
    "is on Spot": ("spot", "yes"),
    "has a retry": ("retries", "1"),
    "has a retry after preemption": ("preemption_retries", "1"),
    "has a time limit": ("time_limit_seconds", "5400"),
    "has a machine type": ("machine_type", "n2-standard-4"),
}
STORAGE = {
    "has a bucket": ("bucket", "core"),
    "has a blank disk": ("blank", "disks"),
    "has a local SSD": ("local-ssd", "disks"),
    "has an image": ("image", "disks"),
    "has a snapshot": ("snapshot", "snapshots"),
}
"""Each with its kind, and the profile that a backend must claim to be sent it."""
CREATION_FAULTS = {
    "its creation fails": 'the service answers the next "CreateJob" call with UNAVAILABLE',
}
USERS_ACTIONS = {
    "cancel": ["When the user tries to cancel the job"],
    "let go": ["When the service lets jobs go on"],
}
FAULTS = {
    "an operator's cancel": ["When an operator cancels the job at the service"],
    "an operator's delete": ["When an operator deletes the job at the service"],
    "a failed status call": [
        "When the service answers the next status call of each kind with UNAVAILABLE"
    ],
    "a failed stop call": [
        "When the service answers the next stop call of each kind with UNAVAILABLE"
    ],
    "a preemption": ["Given the service preempts the first task that it starts"],
    "a failed task": ["Given the service fails the first task that it starts"],
}
RESTART = {"restart": ["When the backend is killed", "When the backend is started again"]}
ACTIONS = USERS_ACTIONS | FAULTS | RESTART


def grammar(offered: Collection[str]) -> Grammar:
    """`offered` holds the backend's capabilities and profiles."""
    recovers = "resilience" in offered
    actions = [*USERS_ACTIONS, *(FAULTS if recovers else ())]
    if recovers and "restart" in offered:
        actions += RESTART
    traits = [
        ("", "", "has two tasks"),
        ("", "", "", "exits 3", "is killed"),
        ("", "", "has a time limit", "has a machine type"),
        ("", "", *(name for name, (_, profile) in STORAGE.items() if profile in offered)),
    ]
    if recovers:
        traits += [("", "is on Spot"), ("", "", "has a retry", "has a retry after preemption")]
        traits.append((*[""] * 7, *CREATION_FAULTS))
    ending = ("cancel", "an operator's cancel", "an operator's delete")
    return Grammar(traits, dict.fromkeys(PHASES, actions), _steps, ending=ending)


def _steps(history: History) -> Iterator[str]:
    if any("restart" in stop.actions for job in history for stop in job.stops):
        yield "Given the backend keeps its state on disk"
    for number, job in enumerate(history, 1):
        yield from _order(job, number)
        yield from (f"Given the service keeps jobs {stop.phase}" for stop in job.stops[:1])
        yield from ("When the job is submitted", "When the backend chooses to accept the job")
        for stop in job.stops:
            yield f"When the job gets as far as being {stop.phase}"
            yield from (step for action in stop.actions for step in ACTIONS[action])
    yield "Then everything is let go, and the laws hold"


def _order(job: PlannedJob, number: int) -> Iterator[str]:
    options = [OPTIONS[trait] for trait in job.traits if trait in OPTIONS]
    yield with_argument("Given a job with:", _table(options)) if options else "Given a job"
    for trait in job.traits:
        if trait in STORAGE:
            rows = [("name", "kind"), (f"data{number}", STORAGE[trait][0])]
            yield with_argument("Given the job asks for this storage:", _table(rows))
        elif trait in CREATION_FAULTS:
            yield f"Given {CREATION_FAULTS[trait]}"


def _table(rows: list[tuple[str, str]]) -> list[str]:
    left, right = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [f"| {key:{left}} | {value:{right}} |" for key, value in rows]
