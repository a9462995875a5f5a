"""Laws on how scripts run, and on what is reported of them."""

from collections.abc import Iterator

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.catalog.protocol import State
from mountproof.fakes.datawarp.directives import job_variable
from mountproof.steps.datawarp.history import History, JobHistory, Run
from mountproof.steps.datawarp.request import Request


def ended_jobs_leave_no_process(history: History) -> None:
    for job in history.jobs:
        if job.has_ended and job.has_processes:
            raise NotYet(f"no process of {job.name} is left", f"it is {job.state}, and one runs")


def one_run_for_each_attempt(history: History) -> None:
    for job in history.jobs:
        allowed = 0 if job.state is None else 1 + list(job.orders).count("requeue")
        if len(job.runs) > allowed:
            often = {0: "never", 1: "once", 2: "twice"}.get(allowed, f"{allowed} times")
            expected = f"the script of {job.name} runs {often}"
            raise Nonconformance(expected, f"it started {len(job.runs)} times")


def own_buffers_are_mounted(history: History) -> None:
    for job in history.jobs:
        for run in job.runs:
            for problem in _wrong_variables(job, job.request, run) if job.request else ():
                expected = f"the script of {job.name} has its own buffers mounted, and no others"
                raise Nonconformance(expected, problem)


def _wrong_variables(job: JobHistory, request: Request, run: Run) -> Iterator[str]:
    own = request.buffer
    asked = {job_variable(mode, own.type) for mode in own.access} if own else set()
    # A reservation's variable also names its access mode, which the job need not know.
    asked |= set(request.uses)
    seen = {_subject_of(name): name for name in run.variables}
    # A script that is told to stop may lose the process that lists them.
    if run.ending or (run.has_recorded and not job.was_stopped):
        yield from (f"it has no variable for {name}" for name in sorted(asked - seen.keys()))
    yield from (f"it also has {seen[name]}" for name in sorted(seen.keys() - asked))
    given = {pair for call in job.calls for pair in call.variables.items()}
    for name, value in run.variables.items():
        if given and (name, value) not in given:
            yield f"its {name} is {value}, which DataWarp did not give this job"
    if not job.was_stopped:
        yield from (f"{name} led nowhere while it ran" for name in sorted(run.unmounted))


def _subject_of(variable: str) -> str:
    return variable.split("_", 3)[-1] if variable.startswith("DW_PERSISTENT_") else variable


def states_are_true(history: History) -> None:
    for job in history.jobs:
        ending = job.runs[-1].ending if job.runs else None
        if job.has_script and not _may_be_in_its_state(job, ending, history.was_faulty):
            did = f"ended with status {ending}" if ending else "did not run to its end"
            raise Nonconformance(
                f"the state of {job.name} agrees with what its script did",
                f"it is {job.state}, and its script {did}",
            )


def _may_be_in_its_state(job: JobHistory, ending: str | None, was_faulty: bool) -> bool:
    if job.state is State.SUCCEEDED:
        # A script that is told to stop may be killed before it records its status.
        return ending == "0" or (job.was_stopped and bool(job.runs) and ending is None)
    if was_faulty or job.was_stopped:
        return True
    if job.state is State.CANCELLED:
        return ending == "signal"
    if job.state is State.FAILED:
        return ending != "0"
    return not (job.state is State.HELD and job.runs)
