"""Laws on what a backend sends: all that was asked for, and nothing else that matters."""

from collections import Counter
from itertools import combinations

from mountproof.base.errors import Nonconformance
from mountproof.steps.batch.history import PREEMPTED, History, ServiceJob, Submission
from mountproof.steps.batch.mounts import listed

SHORTEST_DEFAULT_TIME_LIMIT = 3600
"""Snakemake's. A driver cannot declare its backend's default, so any longer one passes for one."""


def options_reach_the_service(history: History) -> None:
    keeps_time_itself = _keeps_time_itself(history)
    for submission, job in history.sent:
        order = submission.order
        if job.location != history.location:
            raise _breach(submission, f"in {history.location}", job, f"is in {job.location}")
        if order.machine_type not in (None, job.machine_type):
            has = f"has {job.machine_type or 'no machine type'}"
            raise _breach(submission, f"for the machine type {order.machine_type}", job, has)
        if order.spot and not job.spot and not _follows_a_failure(submission, job):
            raise _breach(submission, "for Spot VMs", job, "has standard VMs")
        if asked := order.time_limit_seconds:
            is_cut_short = job.time_limit is not None and job.time_limit < asked
            if is_cut_short or not (_has_time_limit(job, asked) or keeps_time_itself):
                raise _breach(submission, f"with a time limit of {asked} s", job, _limit_of(job))


def vms_come_from_the_named_template(history: History) -> None:
    for submission, job in history.sent:
        if job.template != (asked := submission.order.template or ""):
            how = f"with the template {asked}" if asked else "without a template"
            has = f"has the template {job.template}" if job.template else "has no template"
            raise _breach(submission, how, job, has)


def nothing_is_added_unasked(history: History) -> None:
    for submission, job in history.sent:
        order = submission.order
        if job.spot and not order.spot:
            raise _breach(submission, "for standard VMs", job, "has Spot VMs")
        if job.accelerators:
            raise _breach(submission, "without accelerators", job, "has some")
        if job.idle_disks:
            has = f"attaches {job.idle_disks[0]}, and never mounts it"
            raise _breach(submission, "with no disk that it cannot use", job, has)
        if not order.time_limit_seconds and 0 < (job.time_limit or 0) < SHORTEST_DEFAULT_TIME_LIMIT:
            raise _breach(submission, "without a time limit", job, _limit_of(job))
        _check_retries(submission, job)
        _check_sources(history, submission, job)
    _check_defaults(history)


def _breach(submission: Submission, how: str, job: ServiceJob, observed: str) -> Nonconformance:
    return Nonconformance(f"{submission} is sent {how}", f"{job.id} {observed}")


def _limit_of(job: ServiceJob) -> str:
    return f"has a time limit of {job.time_limit:.10g} s" if job.time_limit else "has no time limit"


def _has_time_limit(job: ServiceJob, seconds: int) -> bool:
    """A limit on the script alone leaves the task time for the backend's own work."""
    return seconds == job.time_limit or seconds in job.inner_time_limits


def _keeps_time_itself(history: History) -> bool:
    """GB-011 lets a backend cancel a late job. What it sends then never depends on the limit."""
    passed_on = any(
        _has_time_limit(job, seconds)
        for submission, job in history.sent
        if (seconds := submission.order.time_limit_seconds)
    )
    return not passed_on and len({job.time_limit for _, job in history.sent}) == 1


def _follows_a_failure(submission: Submission, job: ServiceJob) -> bool:
    """A backend may fall back to standard VMs when it tries again, as dsub and Cromwell can."""
    earlier = submission.jobs[: submission.jobs.index(job)]
    return any(each.has_failed for each in earlier)


def _check_retries(submission: Submission, job: ServiceJob) -> None:
    order = submission.order
    for code in sorted(job.retried_codes) if job.retries > order.retries else ():
        allowed = order.retries + (order.preemption_retries if code == PREEMPTED else 0)
        if job.retries > allowed:
            how = f"with no more than {allowed} retries after the exit code {code}"
            raise _breach(submission, how, job, f"has {job.retries}")


def _check_sources(history: History, submission: Submission, job: ServiceJob) -> None:
    """A backend's own disks and buckets count as asked for. Its user's do not."""
    users = {wanted.source for each in history.submissions for wanted in each.order.wanted} - {""}
    asked = {wanted.source for wanted in submission.order.wanted}
    disks = Counter(mount.source for mount in job.mounts or () if mount.size_gb)
    for mount in job.mounts or ():
        if mount.source in users and (mount.source not in asked or disks[mount.source] > 1):
            how = "with only the storage that it asks for"
            raise _breach(submission, how, job, f"has {listed(job.mounts or ())}")


def _check_defaults(history: History) -> None:
    """A plain job shows the backend's defaults. A later one must not inherit from a job between."""
    sent = [(submission, job) for submission, job in history.sent if job.mounts is not None]
    for (one, first), (other, between), (submission, job) in combinations(sent, 3):
        if one.order.is_plain and submission.order.is_plain and not other.order.is_plain:
            for inherited in sorted((_traits(job) & _traits(between)) - _traits(first)):
                how = f"as {one} was, whatever {other} asked for"
                raise _breach(submission, how, job, inherited)


def _traits(job: ServiceJob) -> set[str]:
    disks = [mount for mount in job.mounts or () if mount.size_gb]
    return {
        f"has the machine type {job.machine_type or 'that the service chooses'}",
        _limit_of(job),
        *(f"has a {disk.type} disk of {disk.size_gb} GB" for disk in disks),
    }
