"""What holds of the model whatever happens to it."""

import contextlib
from collections import Counter
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from mountproof.fakes.batch.api.errors import ApiError
from mountproof.fakes.batch.api.messages import batch_type
from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.world import BatchWorld
from tests.batch_fake.jobs import PARENT, job

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

NEXT_STATES = {
    "QUEUED": {"SCHEDULED", "CANCELLATION_IN_PROGRESS"},
    "SCHEDULED": {"RUNNING", "FAILED", "CANCELLATION_IN_PROGRESS"},
    "RUNNING": {"SUCCEEDED", "FAILED", "CANCELLATION_IN_PROGRESS"},
    "CANCELLATION_IN_PROGRESS": {"CANCELLED"},
    "DELETION_IN_PROGRESS": {"DELETED"},
}
STAGES = ("queue", "provision", "task", "cancel", "delete")


def new_world(**config):
    return BatchWorld(BatchConfig(frozen_at=datetime(2030, 1, 1), **config), Path())


def create(world, job_id, description):
    request = batch_type("CreateJobRequest")(parent=PARENT, job_id=job_id)
    request.job.CopyFrom(type(description).pb(description))
    world.job_rpcs.create_job(request)


@st.composite
def jobs(draw):
    tasks, barrier = draw(st.integers(1, 4)), draw(st.booleans())
    group = {
        "task_count": tasks,
        "parallelism": tasks if barrier else draw(st.integers(1, 4)),
        "task_count_per_node": draw(st.integers(1, 3)),
    }
    return job(
        {"script": {"text": "a"}, "background": draw(st.booleans())},
        {"barrier": {}} if barrier else "b",
        {"script": {"text": "c"}, "always_run": draw(st.booleans()), "timeout": "15s"},
        group=group,
        max_retry_count=draw(st.integers(0, 2)),
        max_run_duration=f"{draw(st.integers(0, 40))}s",
    )


outcomes = st.fixed_dictionaries(
    {
        "exit_code": st.sampled_from([0, 0, 1, 50001]),
        "seconds": st.sampled_from([0, 5, 20]),
        "times": st.integers(1, 4),
    }
)
actions = st.one_of(
    st.tuples(st.just("advance"), st.integers(1, 10)),
    st.tuples(st.sampled_from(["preempt", "preempt", "cancel", "delete"]), st.just("j")),
    st.tuples(st.just("inject"), st.sampled_from(STAGES), st.just("hold")),
    st.tuples(st.just("inject"), st.sampled_from(["task", "provision"])),
    st.tuples(st.just("lift"), st.sampled_from(STAGES)),
)


@seeded
@given(jobs(), st.lists(outcomes, max_size=4), st.integers(0, 1), st.lists(actions, max_size=10))
def test_job_states_only_move_forward_and_reach_an_end(description, scripted, delay, happenings):
    world = new_world(outcomes=scripted, queue_seconds=delay, provision_seconds=delay)
    create(world, "j", description)
    for method, *arguments in [*happenings, *(("lift", each) for each in STAGES), ("advance", 1e4)]:
        with contextlib.suppress(ApiError):
            getattr(world, method)(*arguments)
    states = [entry.data["state"] for entry in world.journal.entries if entry.call == "job"]
    for old, new in pairwise(states):
        assert new in NEXT_STATES.get(old, set()) | {"DELETION_IN_PROGRESS"} - {old}
    assert states[-1] in ("SUCCEEDED", "FAILED", "CANCELLED", "DELETED")
    tasks = Counter(task["state"] for task in world.tasks("j"))
    assert tasks.keys() <= {"SUCCEEDED", "FAILED", "UNEXECUTED"}
    assert "SUCCEEDED" not in states or tasks.keys() == {"SUCCEEDED"}
    counted = world.registry.history[0].job.status.task_groups["group0"].counts
    assert dict(counted) == tasks


names = st.text("abc", min_size=1, max_size=3)


@seeded
@given(
    st.lists(names, unique=True, max_size=12),
    st.sampled_from(["", "name", "name desc", "create_time", "create_time desc"]),
    st.integers(1, 5),
    st.lists(names, max_size=6),
)
def test_paging_returns_each_job_once_while_others_come_and_go(lasting, order, size, passing):
    world, description = new_world(), job()
    for job_id in lasting:
        create(world, job_id, description)
    request = batch_type("ListJobsRequest")(parent=PARENT, order_by=order, page_size=size)
    seen = []
    while True:
        page = world.job_rpcs.list_jobs(request)
        assert len(page.jobs) <= size
        seen += [each.uid for each in page.jobs]
        if not page.next_page_token:
            break
        request.page_token = page.next_page_token
        if passing and (job_id := passing.pop()) in lasting:
            lasting.remove(job_id)
            world.delete(job_id)
        elif passing:
            create(world, f"{job_id}-{len(passing)}", description)
    assert len(seen) == len(set(seen))
    assert {world.job(job_id)["uid"] for job_id in lasting} <= set(seen)
