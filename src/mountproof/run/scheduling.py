"""Spread scenarios over workers so that the slow ones, which come first, all start at once."""

from xdist.scheduler import LoadScheduling
from xdist.workermanage import WorkerController

QUEUE_LENGTH = 2
"""A worker starts an item only once it knows the next."""


class OneAtATime(LoadScheduling):
    """xdist's own scheduler deals out neighbours, which would queue slow behind slow.

    xdist lets a plugin replace its scheduler, but keeps the parts that one needs private.
    """

    def schedule(self) -> None:
        if self.collection is None:
            if not self._check_nodes_have_same_collection():
                return
            self.collection = next(iter(self.node2collection.values()))
            self.pending[:] = range(len(self.collection))
            for node in self.nodes:
                self._send_tests(node, 1)
            # What waits behind the slowest scenarios should be quick: take it from the end.
            self.pending.reverse()
            for node in self.nodes:
                self._send_tests(node, 1)
            self.pending.reverse()
        for node in self.nodes:
            self.check_schedule(node)

    def check_schedule(self, node: WorkerController, duration: float = 0) -> None:
        if node.shutting_down:
            return
        self._send_tests(node, max(QUEUE_LENGTH - len(self.node2pending[node]), 0))
        if not self.pending:
            node.shutdown()
