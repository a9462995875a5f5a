"""Laws on what is allocated and freed."""

from collections.abc import Iterable, Iterator

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.catalog.protocol import State
from mountproof.fakes.datawarp.sizes import format_size
from mountproof.steps.datawarp.cluster import describe
from mountproof.steps.datawarp.history import Call, History, JobHistory, Session
from mountproof.steps.datawarp.request import Request, Space


def ended_jobs_keep_no_buffer(history: History) -> None:
    remaining = {session["id"]: session for session in history.sessions}
    for job in history.jobs:
        if job.has_ended and not _may_keep_its_buffer(job):
            for session in _made_by(job.calls, "setup"):
                if session["id"] in remaining:
                    raise NotYet(f"the buffer of {job.name} is freed", describe(session))
    if all(job.has_ended for job in history.jobs) and not any(it.calls for it in history.jobs):
        # No call could be told to be one job's, so the jobs are judged together.
        together = JobHistory("the jobs", State.FAILED, calls=history.calls)
        for session in _made_by(history.calls, "setup"):
            if session["id"] in remaining and not _may_keep_its_buffer(together):
                raise NotYet("the jobs' buffers are freed", describe(session))


def _may_keep_its_buffer(job: JobHistory) -> bool:
    """After a failure it is kept for inspection, until somebody gives it up."""
    if job.is_stuck_in("teardown"):
        return True
    if "hurry" in job.orders:
        return False
    return job.is_stuck_in("post_run", "data_out") or (
        job.state is State.FAILED and job.is_stuck_in("data_in", "paths", "pre_run")
    )


def pools_are_not_overdrawn(history: History) -> None:
    for call in history.calls:
        if call.pool_was_full and not history.space_was_hidden:
            observed = f"{call.function} {call.token}: {call.answer}"
            raise Nonconformance("a request waits until its pool has room", observed)


def job_buffers_are_as_asked(history: History) -> None:
    for session, jobs in _job_sessions(history):
        if not any(_may_be_for(session, job.request) for job in jobs):
            wanted = jobs[-1].request and jobs[-1].request.buffer
            expected = _describe_space(wanted) if wanted else "no space of its own"
            raise Nonconformance(f"{jobs[-1].name} gets {expected}", _describe_asked(session))


def _may_be_for(session: Session, request: Request | None) -> bool:
    if request is None or request.has_swap:
        return True
    return _matches(session, request.buffer) if request.buffer else not session["size"]


def _job_sessions(history: History) -> Iterator[tuple[Session, list[JobHistory]]]:
    """Each with its job; or, if its calls name none, with all the jobs that have no calls."""
    nameless = [job for job in history.jobs if not job.calls]
    for session in _made_by(history.calls, "setup"):
        own = [job for job in history.jobs if session in _made_by(job.calls, "setup")]
        if own or nameless:
            yield session, own or nameless


def reservations_are_as_asked(history: History) -> None:
    for session in _made_by(history.calls, "create_persistent"):
        name = session["token"]
        wanted = [space for _, space in _creators(history, name)]
        if all(job.request for job in history.jobs if job.state) and not any(
            _matches(session, space) for space in wanted
        ):
            expected = (
                _describe_space(wanted[0]) if wanted else "not created, as no job asks for it"
            )
            raise Nonconformance(f'"{name}" is {expected}', _describe_asked(session))
    destroyed = {it["token"] for it in _made_by(history.calls, "teardown") if it["persistent"]}
    for name in sorted(destroyed):
        if not _may_be_destroyed(history, name):
            raise Nonconformance(f'"{name}" stays, as no job destroys it', "it was torn down")
    _must_have_taken_effect(history, destroyed)


def _may_be_destroyed(history: History, name: str) -> bool:
    """A backend may also undo the creation of a job that never got to run."""
    destroyers = (job for job in history.jobs if job.state and job.request)
    return any(job.request and name in job.request.destroys for job in destroyers) or any(
        not job.runs for job, _ in _creators(history, name)
    )


def _must_have_taken_effect(history: History, destroyed: set[str]) -> None:
    existing = {session["token"] for session in history.sessions}
    for job in history.jobs:
        if not (job.runs and job.request):
            continue
        for name in job.request.creates.keys() - existing - destroyed:
            raise Nonconformance(f'{job.name} creates "{name}" before it runs', "it did not")
        for name in set(job.request.destroys) & existing - destroyed:
            raise Nonconformance(f'{job.name} destroys "{name}" before it runs', "it did not")


def buffers_belong_to_submitters(history: History) -> None:
    made = list(_job_sessions(history))
    for session in _made_by(history.calls, "create_persistent"):
        made.append((session, [job for job, _ in _creators(history, session["token"])]))
    for session, jobs in made:
        if jobs and all(session["owner"] != job.uid for job in jobs):
            expected = f"{describe(session)} belongs to uid {jobs[0].uid}, who asked for it"
            raise Nonconformance(expected, f"it belongs to uid {session['owner']}")


def _made_by(calls: Iterable[Call], function: str) -> list[Session]:
    done = (call for call in calls if (call.function, call.event) == (function, "done"))
    return [call.session for call in done if call.session]


def _creators(history: History, name: str) -> Iterator[tuple[JobHistory, Space]]:
    for job in history.jobs:
        if job.state and job.request and name in job.request.creates:
            yield job, job.request.creates[name]


def _matches(session: Session, space: Space) -> bool:
    """Rounding up to whole granules may be left to DataWarp."""
    if not session["size"]:
        return False
    granules = {-(-size // session["granularity"]) for size in space.sizes}
    return -(-session["asked"] // session["granularity"]) in granules and (
        (session["pool"], session["access"], session["type"])
        == (space.pool, list(space.access), space.type)
    )


def _describe_space(space: Space) -> str:
    size = min(space.sizes)
    return f"{size} bytes ({format_size(size)}) of {space.pool}, {_kind(space.access, space.type)}"


def _describe_asked(session: Session) -> str:
    if not session["size"]:
        return "DataWarp was asked for no space"
    size, kind = session["asked"], _kind(session["access"], session["type"])
    return f"DataWarp was asked for {size} bytes ({format_size(size)}) of {session['pool']}, {kind}"


def _kind(access: Iterable[str], buffer_type: str) -> str:
    return f"{','.join(access)} {buffer_type}"
