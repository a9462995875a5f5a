"""What the service remembers about a job, beyond what its API shows."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from mountproof.fakes.batch.api.messages import InstancePolicy, JobState, Message, TaskState
from mountproof.fakes.batch.timers import Action
from mountproof.fakes.batch.vm.records import Vm

GROUP = "group0"


@dataclass(eq=False, slots=True)
class Attempt:
    """One pass of a task through its runnables."""

    on_end: Callable[[int], None]
    position: int = 0
    exit_code: int = 0
    has_scripted_container: bool = False
    stops: list[Action] = field(default_factory=list)
    """Ends each timer and process that the attempt started."""


@dataclass(eq=False, slots=True)
class TaskRecord:
    index: int
    task: Message
    vm: Vm | None = None
    attempt: Attempt | None = None
    retries: int = 0
    exit_code: int | None = None
    output: str = ""
    scripted_because: str = ""
    """Why its first runnable with a scripted outcome did not really run."""

    @property
    def state(self) -> TaskState:
        return TaskState(self.task.status.state)


@dataclass(eq=False, slots=True)
class JobRecord:
    job: Message
    id: str
    location: str
    serial: int
    policy: Message
    """The job's own, or the one that its template amounts to."""
    zone: str
    tasks: list[TaskRecord] = field(default_factory=list)
    pending: deque[TaskRecord] = field(default_factory=deque)
    active: int = 0
    vms: list[Vm] = field(default_factory=list)
    free_slots: deque[Vm] = field(default_factory=deque)
    """Each VM, once for every further task that it can take."""
    barriers: dict[int, dict[int, Action]] = field(default_factory=dict)
    """By runnable, then by task: how each task that waits there goes on."""
    opened_barriers: set[int] = field(default_factory=set)
    finished: int = 0
    failure: str = ""
    running_since: datetime | None = None
    operations: list[Message] = field(default_factory=list)
    deleted: bool = False

    @property
    def state(self) -> JobState:
        return JobState(self.job.status.state)

    @property
    def is_live(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.SCHEDULED, JobState.RUNNING)

    @property
    def group(self) -> Message:
        return self.job.task_groups[0]

    @property
    def spec(self) -> Message:
        return self.group.task_spec


def instance_policy(job: Message) -> Message:
    instances = job.allocation_policy.instances
    return instances[0].policy if instances else InstancePolicy()
