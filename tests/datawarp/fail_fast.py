"""A scheduler that ends a job and tears down after any error or time-out, as Flux does."""

from mountproof.backends.reference_datawarp import driver
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.driver import serve


class FailFast(Lifecycle):
    def on_failure(self, job, failure):
        job.reason, job.outcome, job.phase, job.hurry = str(failure), "failed", "teardown", True


class Controller(driver.Controller):
    hurry = release = None


driver.Lifecycle = FailFast
serve(Controller())
