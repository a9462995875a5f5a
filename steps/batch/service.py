"""The service as a scenario arranges it."""

from collections import Counter
from datetime import UTC, datetime

from mountproof.trial import Trial

BUCKET = "backend-files"
STATUS_CALLS = ("GetJob", "ListJobs", "GetTask", "ListTasks")
STAGES = {"queued": "queue", "scheduled": "provision", "running": "task"}
CODES = {
    "INVALID_ARGUMENT": 3,
    "DEADLINE_EXCEEDED": 4,
    "NOT_FOUND": 5,
    "PERMISSION_DENIED": 7,
    "UNAVAILABLE": 14,
}
PREEMPTED = 50001

# Where in its second an event falls must not be left to chance: a client that orders events by
# that fraction alone would pass or fail at random. Later events get the smaller fraction.
FIRST_EVENT_MICROSECONDS = 900_000
SECONDS_FOR_A_VM = 60.3


class Service:
    def __init__(self, trial: Trial) -> None:
        self.world = trial.world
        # On a busy machine this can outlast the wait for a job, which must be the backend's alone.
        self.world.call("prepare_machines")
        place = self.world.call("describe")
        self.project: str = place["project"]
        self.cause = f"incident {trial.token()}"
        """What the service's errors say, and so what a backend must relay."""
        self.held_stage: str | None = None
        self.is_slow_to_provision = False
        self.world.call("add_bucket", name=BUCKET)
        trial.settings.update(project=self.project, location=place["location"], bucket=BUCKET)

    def hold(self, state: str) -> None:
        self.held_stage = STAGES[state]
        self.world.inject(self.held_stage, "hold")

    def let_go(self) -> None:
        stage, self.held_stage = self.held_stage, None
        if stage is not None:
            self.world.lift(stage, "hold")

    def held_jobs(self) -> set[str]:
        return {entry.data["job"] for entry in self.world.journal("held")}

    def slow_down_provisioning(self) -> None:
        now = datetime.now(UTC).replace(microsecond=FIRST_EVENT_MICROSECONDS)
        self.world.call("freeze", moment=now.isoformat())
        self.hold("scheduled")
        self.is_slow_to_provision = True

    def finish_provisioning(self) -> None:
        self.is_slow_to_provision = False
        self.world.call("advance", seconds=SECONDS_FOR_A_VM)
        self.let_go()

    def looks_since(self, position: int) -> int:
        """How often the backend has been told a status, after that many journal entries."""
        answered = Counter(
            entry.call
            for entry in self.world.journal()[position:]
            if entry.call in STATUS_CALLS and entry.data["code"] == "OK"
        )
        return max(answered.values(), default=0)
