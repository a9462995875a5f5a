"""The law on whom and where a call names."""

from collections.abc import Iterator

from mountproof.base.errors import Nonconformance
from mountproof.steps.datawarp.history import Call, History, JobHistory


def calls_name_their_own_job(history: History) -> None:
    for job in history.jobs:
        for call in job.calls:
            for expected, given in _wrong_arguments(job, call, history.nodes):
                raise Nonconformance(f'"{call.function}" for {job.name} names {expected}', given)


def _wrong_arguments(
    job: JobHistory, call: Call, cluster: frozenset[str]
) -> Iterator[tuple[str, str]]:
    """Whose the session is in the first place is another law's matter."""
    session = call.session
    if session and not session["persistent"] and call.user not in (None, session["owner"]):
        yield f"the owner of its buffer, uid {session['owner']}", f"it named uid {call.user}"
    if job.gid is not None and call.group not in (None, job.gid):
        yield f"its group, gid {job.gid}", f"it named gid {call.group}"
    if cluster and (foreign := {*call.nodes, *call.execution_nodes} - cluster):
        yield f"nodes among {', '.join(sorted(cluster))}", f"it named {min(foreign)}"
