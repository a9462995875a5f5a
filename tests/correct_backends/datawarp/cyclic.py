"""A scheduler that acts only at each tick, polls seldom, and keeps a strict queue for space.

It also reports a job's end before its teardown, and gives a script time to end by itself.
"""

import contextlib
import os
import signal
import threading
import time

from mountproof.backends.reference_datawarp import driver
from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.driver import serve

CYCLE_SECONDS = 1.0
GRACE_SECONDS = 3


class EarlyReport(Job):
    def status(self):
        if self.phase == "teardown" and self.outcome not in (None, "requeued"):
            return {"state": self.outcome, "reason": self.reason}
        return super().status()


class Cyclic(Lifecycle):
    def __init__(self, datawarp, settings):
        super().__init__(datawarp, settings)
        self.waiting_for_space = set()

    def await_tick(self, job):
        self.wait(job, lambda: False, CYCLE_SECONDS - time.monotonic() % CYCLE_SECONDS)

    def queued(self, job):
        try:
            self.await_tick(job)
            while any(earlier < int(job.id) for earlier in set(self.waiting_for_space)):
                self.await_tick(job)
            super().queued(job)
        finally:
            self.waiting_for_space.discard(int(job.id))

    def claim_space(self, job):
        if not (claimed := super().claim_space(job)):
            self.waiting_for_space.add(int(job.id))
            self.await_tick(job)
        return claimed

    def teardown(self, job):
        self.await_tick(job)
        super().teardown(job)

    def end_script(self, process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
            threading.Timer(GRACE_SECONDS, super().end_script, [process]).start()


driver.Job, driver.Lifecycle, driver.POLL_SECONDS = EarlyReport, Cyclic, 4
serve(driver.Controller())
