"""Each law on histories that break it, and on the exceptions that it allows."""

from copy import deepcopy

import pytest

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.steps.batch_service import laws
from mountproof.steps.batch_service.history import JobHistory, Reading
from mountproof.steps.batch_service.plan import REACHED_THE_END, WRONG_TRACE, Plan, Runnable

NAME = "projects/p/locations/l/jobs/j"
GROUP = f"{NAME}/taskGroups/g"
NOON, EARLIER = "2026-01-01T12:00:00Z", "2026-01-01T11:00:00Z"
SCRIPT = {"script": {"text": "true"}}


def request(group=None, job=None, **spec):
    return {"taskGroups": [{"taskSpec": {"runnables": [SCRIPT], **spec}, **(group or {})}]} | (
        job or {}
    )


def task(*states, index=0, exit_code=None):
    """In the last state, with an event for each."""
    events = [{"taskState": state, "eventTime": NOON} for state in states]
    if exit_code is not None:
        events[-1]["taskExecution"] = {"exitCode": exit_code}
    status = {"state": states[-1], "statusEvents": events}
    return {"name": f"{GROUP}/tasks/{index}", "status": status}


def history(states, tasks=(), sent=None, shown=None, counts=None, status=None, step=1, **keys):
    """Of one job, which stays in each state for `step` seconds."""
    sent, readings = sent or request(), []
    found = [each["status"]["state"] for each in tasks]
    counts = {state: str(found.count(state)) for state in found} if counts is None else counts
    for at, state in enumerate(states.split()):
        job = {"name": NAME, "uid": "u", "createTime": NOON} | deepcopy(shown or sent)
        job["taskGroups"][0]["name"] = GROUP
        job["status"] = {"state": state, "taskGroups": {"g": {"counts": counts}}, **(status or {})}
        readings.append(Reading(job, at * step, (at + 1) * step))
    keys = {"listed": readings[-1].job, "task_listings": (list(tasks),)} | keys
    return (JobHistory("j", sent, tuple(readings), **keys),)


def listings(*states):
    return tuple([task(state)] for state in states)


def planned(text, ended):
    runnables = tuple(Runnable.parse(each, 41 + at) for at, each in enumerate(text.split(",")))
    return history("FAILED", [ended], plan=Plan(runnables, "/tmp/t"))


def instance(**members):
    return {"taskGroups": {"g": {"instances": [members]}}}


def policy(**members):
    return request(job={"allocationPolicy": {"instances": [{"policy": members}]}})


def zones(*places):
    return request(job={"allocationPolicy": {"location": {"allowedLocations": list(places)}}})


DONE, BROKE, LATE = task("SUCCEEDED"), task("FAILED", exit_code=1), task("FAILED", exit_code=50005)
RETRY, TWO = request(maxRetryCount=1), request({"taskCount": "2"})
LIMITED = request(maxRunDuration="10s")

LAWFUL = {
    laws.states_move_forwards: [
        history("QUEUED SUCCEEDED"),
        history("SCHEDULED QUEUED RUNNING FAILED"),
        history("RUNNING SCHEDULED RUNNING", sent=RETRY),
        history("RUNNING CANCELLATION_IN_PROGRESS SUCCEEDED", cancelled=True),
        history("FAILED DELETION_IN_PROGRESS", deleted=True),
        history("RUNNING", sent=RETRY, task_listings=listings("FAILED", "PENDING", "SUCCEEDED")),
    ],
    laws.views_agree: [
        history("FAILED"),
        history("FAILED", [task("PENDING")], counts={}),
        history("FAILED", [BROKE, task("UNEXECUTED", index=1)], TWO),
        history("SUCCEEDED", [task("FAILED", "SUCCEEDED")], RETRY),
        history("SUCCEEDED", [DONE], counts={"SUCCEEDED": "1", "FAILED": "0"}),
        history("RUNNING", [task("RUNNING")], TWO, counts={"RUNNING": "1", "PENDING": "1"}),
        history("SUCCEEDED", deleted=True, listed=None),
    ],
    laws.request_comes_back: [
        history("QUEUED", sent=request(job={"labels": {"a": ""}})),
        history("QUEUED", shown=request({"taskCount": "1"}, {"labels": {"priority": "added"}})),
        history("QUEUED", shown=request(computeResource={"cpuMilli": "2000"})),
        history("QUEUED", shown=policy(machineType="e2-medium", provisioningModel="STANDARD")),
        history("QUEUED", sent=request({"parallelism": "5"}), shown=request({"parallelism": "1"})),
        history("QUEUED", sent=zones("zones/a"), shown=zones("regions/r", "zones/a")),
        history("RUNNING", status=instance(machineType="e2-medium")),
    ],
    laws.runnables_follow_their_flags: [
        history("FAILED", [task("FAILED", "FAILED", "RUNNING", "FAILED")], RETRY),
        planned("exits, exits alwaysRun", task("FAILED", exit_code=41)),
        planned("exits ignoreExitStatus", task("FAILED", exit_code=REACHED_THE_END)),
        planned("is killed", task("FAILED", exit_code=50000)),
        planned("times out", LATE),
    ],
    laws.times_are_true: [
        history("QUEUED RUNNING SUCCEEDED", [DONE]),
        history("RUNNING FAILED", [LATE], LIMITED, step=10, status={"runDuration": "9.500s"}),
        history("RUNNING CANCELLED", step=10, cancelled=True),
    ],
}

BREACHES = {
    laws.states_move_forwards: {
        "RUNNING, then QUEUED": history("RUNNING QUEUED"),
        "FAILED, then RUNNING": history("FAILED RUNNING", sent=RETRY),
        "SUCCEEDED, then CANCELLED": history("SUCCEEDED CANCELLED", cancelled=True),
        "cause for; observed CANCELLED": history("CANCELLED"),
        "STATE_UNSPECIFIED": history("STATE_UNSPECIFIED RUNNING"),
        "task 0": history("RUNNING", task_listings=listings("FAILED", "RUNNING")),
        "SUCCEEDED, then PENDING": history(
            "RUNNING", sent=RETRY, task_listings=listings("SUCCEEDED", "PENDING")
        ),
    },
    laws.views_agree: {
        "left out": history("QUEUED", listed=None),
        "once, and no other": history("SUCCEEDED", [DONE, DONE], TWO),
        "its 2 tasks agree": history("SUCCEEDED", [DONE], TWO),
        "is FAILED": history("FAILED", [DONE]),
        "PENDING": history("FAILED", [BROKE, task("PENDING", index=1)], TWO),
        "is CANCELLED": history("CANCELLED", [task("RUNNING")]),
        "is SCHEDULED": history("SCHEDULED", [task("RUNNING")]),
        "it counts": history("FAILED", [BROKE], counts={"FAILED": "1", "RUNNING": "1"}),
        "events of a SUCCEEDED": history("SUCCEEDED", [task("FAILED", "SUCCEEDED")]),
        "events of j": history(
            "FAILED",
            status={
                "statusEvents": [{"description": "Job state is set from A to SUCCEEDED for job"}]
            },
        ),
    },
    laws.request_comes_back: {
        "its own name": history("QUEUED") * 2,
        "keeps its uid": history("QUEUED", listed={"uid": "other"}),
        "maxRetryCount is 1": history("QUEUED", sent=RETRY, shown=request()),
        "maxRetryCount is absent": history("QUEUED", shown=RETRY),
        "taskCount is 1": history("QUEUED", shown=TWO),
        "cpuMilli": history("QUEUED", shown=request(computeResource={"cpuMilli": "1000"})),
        "labels": history("QUEUED", sent=request(job={"labels": {"a": ""}}), shown=request()),
        "runnables is": history("QUEUED", shown=request(runnables=[SCRIPT, SCRIPT])),
        "alwaysRun": history("QUEUED", shown=request(runnables=[SCRIPT | {"alwaysRun": True}])),
        "provisioningModel": history("QUEUED", shown=policy(provisioningModel="SPOT")),
        "allowedLocations": history("QUEUED", sent=zones("zones/a"), shown=zones("zones/b")),
        "sizeGb": history(
            "QUEUED",
            sent=policy(bootDisk={"sizeGb": "50"}),
            shown=policy(bootDisk={"sizeGb": "30"}),
        ),
        "other zone": history("QUEUED", sent=zones("zones/a"), shown=zones("zones/a", "zones/b")),
        "its VMs": history(
            "RUNNING", sent=policy(machineType="a"), status=instance(machineType="b")
        ),
    },
    laws.runnables_follow_their_flags: {
        "2 failed attempts": history("FAILED", [task("FAILED", "RUNNING", "FAILED")]),
        "trace 'ac'": planned(
            "exits, succeeds, succeeds alwaysRun", task("FAILED", exit_code=WRONG_TRACE)
        ),
        "exit code 41": planned("exits, exits alwaysRun", task("FAILED", exit_code=42)),
        "that is killed": planned("is killed", task("FAILED", exit_code=REACHED_THE_END)),
        "SUCCEEDED": planned("succeeds", DONE),
    },
    laws.times_are_true: {
        "before its creation": history("QUEUED", shown=request(job={"updateTime": EARLIER})),
        "may run for 10 s": history("RUNNING FAILED", [LATE], LIMITED),
        "no time limit": history("FAILED", [LATE]),
        "it is 0 s": history("RUNNING SUCCEEDED", step=10),
        "it is 1000 s": history("RUNNING SUCCEEDED", status={"runDuration": "1000s"}),
    },
}


def test_every_law_has_cases():
    assert set(LAWFUL) == set(BREACHES) == set(laws.LAWS.values())


@pytest.mark.parametrize(("law", "lawful"), [(law, it) for law in LAWFUL for it in LAWFUL[law]])
def test_a_lawful_history_passes(law, lawful):
    assert law(lawful) is None


@pytest.mark.parametrize(("law", "words"), [(law, it) for law in BREACHES for it in BREACHES[law]])
def test_a_breach_is_named(law, words):
    with pytest.raises(Nonconformance, match=words):
        law(BREACHES[law][words])


def test_counts_that_lag_get_time():
    with pytest.raises(NotYet):
        laws.views_agree(history("SUCCEEDED", [DONE], counts={"RUNNING": "1"}))
