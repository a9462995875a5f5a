"""Steps that run a series of jobs from a table, and check each of them."""

from collections.abc import Callable, Sequence

import pytest
from pytest_bdd import given, parsers, then, when

from mountproof.base.errors import Nonconformance, NotApplicable
from mountproof.catalog.protocol import State
from mountproof.run.context import Context
from mountproof.run.jobs import ENDED
from mountproof.steps.batch import tables
from mountproof.steps.batch.history import TIMED_OUT
from mountproof.steps.batch.job import BatchJob
from mountproof.steps.batch.request_steps import Submitter
from mountproof.steps.batch.service import Service

Runner = Callable[[tables.Row], BatchJob | None]

# What a reason may say in place of the code. Wide, as a backend may use words of its own.
CAUSES = {
    50002: r"no longer receives|report\w* time|(stopped|not) (respond|report)|unresponsive|lost",
    50003: "reboot|restart",
    50004: "unresponsive|(not|n't) be cancel|(not|n't) respond",
    TIMED_OUT: r"maximum run|time ?limit|timed[ -]?out|time-?out|too long",
    50006: "re-?creat|replaced",
}


@pytest.fixture
def run(context: Context, service: Service, submit: Submitter) -> Runner:
    """Runs a row's job to its end. It gives None if the backend has no way to ask for that job."""
    drawn = list(context.draw.values)

    def run_row(row: tables.Row) -> BatchJob | None:
        order = tables.order_of(context.draw, service, row)
        # A failure then shows a line for each job, in place of one for each of its cells.
        cells = ", ".join(f"{column} {cell}" for column, cell in row.items() if cell)
        context.draw.values[:] = [*drawn, ("job", cells or "plain")]
        # Every earlier job has ended, so these can strike no other.
        for code in order.failures:
            context.world.inject("task", code=code, times=1)
        job = submit(order)
        refusal = job.refusal()
        if refusal is None:
            drawn[:] = context.draw.values
            job.must_end(*ENDED)
        elif order.is_plain or "INVALID_ARGUMENT" in job.creation_calls:
            raise Nonconformance("the job is sent in a form that the service takes", refusal)
        context.world.lift("task", "fail")
        return job if refusal is None else None

    return run_row


@given("the backend has shown how it passes on a time limit")
def shows_time_limit(run: Runner) -> None:
    """GB-060 must tell a backend that keeps the time itself from one that drops some limits."""
    run({"time_limit_seconds": "1234"})


@when("these jobs run, one after another:", target_fixture="jobs")
def run_jobs(context: Context, run: Runner, datatable: list[list[str]]) -> list[BatchJob]:
    """A job a row. The columns are the options of `a job with:`; `storage` (a kind) with its
    `type`, `size_gb`, `read_only` and `mount_options`; and `failures`, the exit codes with which
    the service ends the first attempts.
    """
    columns, *rows = datatable
    jobs = [run(tables.drawn(context.draw, dict(zip(columns, row, strict=True)))) for row in rows]
    return _accepted(jobs)


@when(
    parsers.parse("part {part:d} of {parts:d} of the jobs that cross these options in pairs runs:"),
    target_fixture="jobs",
)
def run_pairs(
    context: Context, run: Runner, part: int, parts: int, datatable: list[list[str]]
) -> list[BatchJob]:
    """Each row has a column of `these jobs run`, and its values with commas between them; `-`
    leaves it out. A refused job is sent again with fewer options.
    """
    options = {option: values.split(", ") for option, values in datatable}
    jobs = []
    for cells in context.draw.pairwise(options, part, parts):
        rows = tables.simplified(tables.drawn(context.draw, cells))
        tries = (run(tables.with_failures_to_retry(context.draw, row)) for row in rows)
        jobs.append(next(filter(None, tries)))
    return _accepted(jobs)


def _accepted(jobs: Sequence[BatchJob | None]) -> list[BatchJob]:
    accepted = [job for job in jobs if job is not None]
    if len(accepted) < len(jobs) and all(job.order.is_plain for job in accepted):
        raise NotApplicable("the backend refused each job that asks for anything")
    return accepted


@then("each accepted job ends as its script does")
def each_ends_as_its_script(jobs: list[BatchJob]) -> None:
    for job in jobs:
        if job.order.script_fails:
            job.must_fail()
            if not job.runs:
                raise Nonconformance(f"the script of {job} has run", job.describe())
        else:
            job.must_succeed()


@then("each accepted job fails, and its script never starts")
def each_fails(jobs: list[BatchJob]) -> None:
    """For jobs with `failures`. Each must get as far as the last of them."""
    for job in jobs:
        code = job.order.failures[-1]
        # As in GB-011, a job that was stopped at its time limit may be called cancelled.
        job.must_end(State.FAILED, *[State.CANCELLED] * (code == TIMED_OUT))
        job.must_have_failed_with(code)
        job.must_not_have_run()


@then("each reason names the exit code, or what it means")
def each_names_its_code(jobs: list[BatchJob]) -> None:
    for job in jobs:
        code = job.order.exit_status or job.order.failures[-1]
        job.must_name(code, CAUSES.get(code))
