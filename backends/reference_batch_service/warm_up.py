"""Preloaded, so that no scenario's fake has to probe the machine or make keys for itself.

The rehearsal's threads and sockets are gone when it returns, so the process can still be forked.
"""

from mountproof.backends.reference_batch_service import rehearsal
from mountproof.fakes.batch import needs

if not needs.missing():
    rehearsal.gaps()
