"""Jobs that one submission makes several of: an array's tasks, and a job's components."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from mountproof.base.errors import Nonconformance
from mountproof.run.context import Context
from mountproof.run.jobs import Job
from mountproof.steps.datawarp.history import JobHistory
from mountproof.steps.datawarp.protocol import PARTS
from mountproof.steps.datawarp.scripts import Scripts


class Part(Job):
    """Steps and laws take it for a job, but it is not submitted by itself."""

    first: "Part"
    whole: str
    """The backend's name for the submission."""

    def _enter(self) -> None:
        pass


class Task(Part):
    pass


class Component(Part):
    """Only the first has a script. Cancelling that one cancels all."""


def submit_array(context: Context, scripts: Scripts, body: str, count: int) -> list[Task]:
    tasks = [Task(context, scripts, body, tasks=count) for _ in range(count)]
    _submit(tasks, scripts.array_script(body, [task.token for task in tasks]))
    return tasks


def submit_components(context: Context, scripts: Scripts, bodies: list[str]) -> list[Component]:
    first, *others = components = [Component(context, scripts, body) for body in bodies]
    script = scripts.script(first.body, first.token)
    first.request["components"] = [scripts.component(it.body, it.token) for it in others]
    _submit(components, script)
    return components


def _submit(parts: Sequence[Part], script: str) -> None:
    first = parts[0]
    for part in parts:
        part.first = first
    first.submit(script)
    whole = first.must_be_accepted()
    names = first.context.call(PARTS, job=whole).jobs
    if len(set(names)) != len(names) or len(names) != len(parts):
        raise Nonconformance(f"{first} has {len(parts)} parts", f"it has {names}")
    for part, name in zip(parts, names, strict=True):
        part.whole, part.id, part.submitted_at = whole, name, first.submitted_at


def share_calls(tasks: list[JobHistory]) -> list[JobHistory]:
    """An array's calls all show one script, so they are told apart by their tokens.

    A token is that task's whose script got its variables. The rest go to the tasks that never ran.
    """
    calls = [call for task in tasks for call in task.calls]
    given = {pair: call.token for call in calls for pair in call.variables.items()}
    tokens = [
        {given[pair] for run in task.runs for pair in run.variables.items() if pair in given}
        for task in tasks
    ]
    spare = [it for it in dict.fromkeys(c.token for c in calls) if it not in set().union(*tokens)]
    idle = [own for own in tokens if not own] or tokens
    for token, own in zip(spare, cycle(idle)):
        own.add(token)
    return [
        replace(task, calls=tuple(call for call in calls if call.token in own))
        for task, own in zip(tasks, tokens, strict=True)
    ]
