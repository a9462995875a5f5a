"""What a backend tells its users and operators, beside a job's status."""

from pytest_bdd import then, when

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.base.limits import Wait
from mountproof.run.context import Context
from mountproof.run.jobs import Job
from mountproof.steps.datawarp.barrier import watch
from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.datawarp.protocol import MAIL, USAGE
from mountproof.steps.datawarp.scripts import Scripts


@when("a job that asks for mail is submitted with:", target_fixture="job")
def submit_with_mail(context: Context, recorder: Scripts, docstring: str) -> Job:
    return Job(context, recorder, docstring, mail=True)


def _mails(job: Job) -> int:
    return job.context.call(MAIL, job=job.must_be_accepted()).staged_out


@then("the user is not told of a stage-out")
def has_no_mail(recorder: Scripts, job: Job) -> None:
    """While later jobs run, and for a dwell after them."""

    def silent() -> None:
        if _mails(job):
            raise Nonconformance(f"no mail says that {job} is staged out", "one does")

    watch(job.context, recorder, silent)


@then("the user is told of the stage-out, once")
def has_mail(job: Job) -> None:
    def told() -> None:
        if (count := _mails(job)) != 1:
            unmet = Nonconformance if count else NotYet
            raise unmet(f"one mail says that {job} is staged out", f"{count} do")

    job.context.eventually(told)


@then("an operator is shown the sizes that DataWarp holds")
def shows_usage(cluster: Cluster) -> None:
    """Of each buffer, and their sum in each pool."""

    def agrees() -> None:
        shown = cluster.context.call(USAGE)
        jobs = {
            call.data["token"]: job.id
            for call in cluster.calls("setup", "done")
            for job in cluster.context.jobs
            if cluster.is_about(call, job)
        }
        held = [session for session in cluster.sessions() if session["size"]]
        buffers = {jobs.get(it["token"], it["token"]): it["size"] for it in held}
        used = {it["pool"]: sum(o["size"] for o in held if o["pool"] == it["pool"]) for it in held}
        for what, true, told in (("buffers", buffers, shown.buffers), ("pools", used, shown.used)):
            if {name: size for name, size in told.items() if size} != true:
                raise NotYet(f"the bytes in {what} are shown as {true}", f"they are {told}")

    cluster.context.eventually(agrees, Wait.REACTION)


@then("the last two jobs were rejected in different words")
def rejections_differ(context: Context) -> None:
    earlier, later = context.jobs[-2:]
    earlier.must_be_rejected()
    later.must_be_rejected()
    if earlier.rejected == later.rejected:
        raise Nonconformance("each rejection names its own cause", f"both are: {later.rejected}")
