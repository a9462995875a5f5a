"""Whether the machine is too busy to give a backend its turn."""

import time

from mountproof.base.limits import LEAST_CORE_SHARE

PROBE_CPU_SECONDS = 0.1


def is_starved(timeout_scale: float) -> bool:
    """By asking for CPU time. The load average misses quotas, and overrates Slurm's threads."""
    deadline = time.monotonic() + PROBE_CPU_SECONDS / LEAST_CORE_SHARE * max(timeout_scale, 1)
    enough = time.thread_time() + PROBE_CPU_SECONDS
    while time.thread_time() < enough:
        if time.monotonic() > deadline:
            return True
    return False
