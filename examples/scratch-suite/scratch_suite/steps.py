"""The suite's one step, and the history that its law judges."""

from collections.abc import Callable

from mountproof.authoring import ENDED, Job, MarkerFiles, Trial, fixture, when
from scratch_suite.laws import History


@when("a job that needs an empty scratch folder is submitted", target_fixture="job")
def submit(trial: Trial, witness: MarkerFiles) -> Job:
    return Job(trial, witness, '[ -z "$(ls "${SCRATCH:?}")" ] && touch "$SCRATCH/used"')


@fixture
def history(trial: Trial) -> Callable[[], History]:
    def snapshot() -> History:
        running = sum(job.status().state not in ENDED for job in trial.jobs if job.id)
        return History(running, trial.world.call("folders"))

    return snapshot
