"""Jobs that are not one script on one node."""

from pytest_bdd import parsers, then, when

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import State
from mountproof.run.context import Context
from mountproof.run.jobs import Job
from mountproof.steps.datawarp.buffer_steps import is_copy
from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.datawarp.home import Home
from mountproof.steps.datawarp.job_steps import script_pauses
from mountproof.steps.datawarp.parts import Component, Part, Task, submit_array, submit_components
from mountproof.steps.datawarp.scripts import Scripts


def _parts_with(job: Job) -> list[Part]:
    assert isinstance(job, Part), "the last job has neither tasks nor components"
    return [it for it in job.context.jobs if isinstance(it, Part) and it.first is job.first]


@when(parsers.parse("an array of {count:d} tasks is submitted with:"), target_fixture="job")
def array(context: Context, recorder: Scripts, count: int, docstring: str) -> Task:
    """The script finds its task's number in `$task`. "The job" is then the first task."""
    return submit_array(context, recorder, docstring, count)[0]


@when("a job of several components is submitted with:", target_fixture="job")
def components(context: Context, recorder: Scripts, docstring: str) -> Component:
    """A line `---` starts the directives of a further component. "The job" is then the first."""
    bodies = [body.strip() for body in docstring.split("---")]
    return submit_components(context, recorder, bodies)[0]


@when(parsers.re(r"a job on (?P<nodes>\d) nodes? is submitted with:"), target_fixture="job")
def on_nodes(context: Context, recorder: Scripts, nodes: str, docstring: str) -> Job:
    return Job(context, recorder, docstring, nodes=int(nodes))


@when(
    parsers.re(
        'an? (?P<kind>batch|interactive) job asks for "(?P<options>.+)" outside its script:'
    ),
    target_fixture="job",
)
def with_option(
    cluster: Cluster, recorder: Scripts, kind: str, options: str, docstring: str
) -> Job:
    """The options are those of a `jobdw` line."""
    buffer = {} if cluster.has("default_pool") else {"pool": cluster.default_pool}
    buffer |= dict(word.split("=", 1) for word in options.split())
    waits = {"interactive": True} if kind == "interactive" else {}
    job = Job(cluster.context, recorder, docstring, buffer=buffer, **waits)
    job.body = f"#DW jobdw {options}\n{job.body}"  # What the laws hold it to.
    return job


@when("the script of every task pauses")
def tasks_pause(recorder: Scripts, job: Job) -> None:
    for task in _parts_with(job):
        script_pauses(recorder, task)


@then("each task had a buffer of its own")
def tasks_are_apart(recorder: Scripts, job: Job) -> None:
    users: dict[str, Job] = {}
    for task in _parts_with(job):
        for path in (it for run in recorder.records(task.token) for it in run.variables.values()):
            if (other := users.setdefault(path, task)) is not task:
                raise Nonconformance(f"{task} has its own buffer", f"{other} had {path} too")


@then(parsers.re("every component (?P<verb>succeeds|ends as cancelled)"))
def components_end(job: Job, verb: str) -> None:
    for component in _parts_with(job):
        component.must_reach(State.SUCCEEDED if verb == "succeeds" else State.CANCELLED)


@then(parsers.parse("the number of mounted buffers becomes {count:d}"))
def are_mounted(cluster: Cluster, count: int) -> None:
    def mounted() -> None:
        if (found := sum(it["mounted"] for it in cluster.sessions() if it["size"])) != count:
            raise NotYet(f"{count} buffers are mounted", f"{found} of: {cluster.allocated()}")

    cluster.context.eventually(mounted, Wait.REACTION)


@then(parsers.re(r"the job's buffer was mounted on (?P<count>\d) nodes?"))
def was_mounted_on(cluster: Cluster, job: Job, count: str) -> None:
    mounts = cluster.calls_for(job, "pre_run", "done")
    nodes = sorted({node for call in mounts[-1:] for node in call.data["nodes"]})
    if len(nodes) != int(count):
        raise Nonconformance(f'"pre_run" names {count} of the nodes', f"it named {nodes}")


@then(parsers.parse('"{pattern}", with its placeholders filled in, is a copy of "{file}"'))
def is_filled_in(cluster: Cluster, home: Home, job: Job, pattern: str, file: str) -> None:
    """For an array, once for each task."""
    user = job.request.get("user", "alice")
    for number, each in enumerate(_parts_with(job) if isinstance(job, Task) else [job]):
        values = {"%u": cluster.site.names.get(user, user), "%j": each.must_be_accepted()}
        if isinstance(each, Task):
            values |= {"%A": each.whole, "%a": str(number)}
        pieces = pattern.split("%%")
        for symbol, value in values.items():
            pieces = [piece.replace(symbol, value) for piece in pieces]
        is_copy(cluster, home, "%".join(pieces), file)
