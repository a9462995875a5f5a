"""The suite's one step, and the history that its law judges."""

from collections.abc import Callable

from mountproof.authoring import ENDED, Context, Job, MarkerFiles, fixture, when
from scratch_suite.laws import History


@when("a job that needs an empty scratch folder is submitted", target_fixture="job")
def submit(context: Context, recorder: MarkerFiles) -> Job:
    return Job(context, recorder, '[ -z "$(ls "${SCRATCH:?}")" ] && touch "$SCRATCH/used"')


@fixture
def history(context: Context) -> Callable[[], History]:
    def snapshot() -> History:
        running = sum(job.status().state not in ENDED for job in context.jobs if job.id)
        return History(running, context.world.call("folders"))

    return snapshot
