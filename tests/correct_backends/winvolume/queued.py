"""A correct node that queues its jobs, and is slow to start, stop and clean up after them."""

import ntpath
import threading
import time
from contextlib import suppress

from mountproof.backends.reference_winvolume.driver import ReferenceDriver
from mountproof.backends.reference_winvolume.node import Node
from mountproof.backends.reference_winvolume.windows import Windows
from mountproof.driver import serve

DELAY_SECONDS = 0.1


def later(action, *arguments):
    timer = threading.Timer(3 * DELAY_SECONDS, action, arguments)
    timer.daemon = True
    timer.start()


class Queued(Node):
    """Jobs run three levels down. Strange files in EXECUTE are removed."""

    def cancel(self, job):
        later(super().cancel, job)

    def make_sandbox(self, job, directory):
        time.sleep(DELAY_SECONDS)
        parent = ntpath.join(directory, "work", "jobs")
        self.windows.file(parent).mkdir(parents=True, exist_ok=True)
        return super().make_sandbox(job, parent)

    def remove_sandbox(self, sandbox):
        for stray in self.windows.file(sandbox).parents[2].glob("*.txt"):
            with suppress(OSError):
                stray.unlink()
        later(super().remove_sandbox, sandbox)


class QueuedDriver(ReferenceDriver):
    def start(self, options, settings):
        self._node_type, self._windows = Queued, Windows()
        return self.restart(settings)

    def status(self, job):
        status = super().status(job)
        return {**status, "state": "failed"} if status["state"] == "held" else status


serve(QueuedDriver())
