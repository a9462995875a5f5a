"""Laws on the order of each attempt's calls. Repeated and needless calls are lawful."""

from mountproof.base.errors import Nonconformance
from mountproof.steps.datawarp.history import Call, History, JobHistory, functions_of


def unmounted_before_teardown(history: History) -> None:
    for job in history.jobs:
        if "hurry" in job.orders or job.is_stuck_in("post_run"):
            continue
        for calls in job.attempts_that_ran:
            last = calls[-1]
            if last.function == "teardown" and last.session and last.session["mounted"]:
                raise _out_of_order(job, "is unmounted before its teardown", calls)


def staged_in_before_mount(history: History) -> None:
    for job in history.jobs:
        if not (job.request and job.request.stages_in):
            continue
        for calls in job.attempts_that_ran:
            order = functions_of(calls)
            mounted_at = len(order) - order[::-1].index("pre_run")
            if "data_in" not in order[:mounted_at] or "data_in" in order[mounted_at:]:
                raise _out_of_order(job, "is staged in before it is mounted, and not after", calls)


def staged_out_before_teardown(history: History) -> None:
    for job in history.jobs:
        if not (job.request and job.request.stages_out):
            continue
        for calls in job.attempts:
            if "data_out" in functions_of(calls) and "pre_run" not in functions_of(calls):
                raise _out_of_order(job, "is not staged out, as no script ran on it", calls)
        if "hurry" in job.orders or job.is_stuck_in("post_run", "data_out"):
            continue
        for calls in job.attempts_that_ran:
            if calls[-1].function == "teardown" and not _was_staged_out(calls):
                raise _out_of_order(job, "is unmounted and staged out before its teardown", calls)


def _was_staged_out(calls: list[Call]) -> bool:
    after_mount = calls[functions_of(calls).index("pre_run") :]
    return any(
        call.function == "data_out" and call.session and not call.session["mounted"]
        for call in after_mount
    )


def _out_of_order(job: JobHistory, expected: str, calls: list[Call]) -> Nonconformance:
    observed = f"its successful calls were {', '.join(functions_of(calls))}"
    return Nonconformance(f"the buffer of {job.name} {expected}", observed)
