"""Every wait and size limit of the harness."""

from enum import Enum

MIB = 1024 * 1024

MAX_TOML_BYTES = 4 * MIB
MAX_TOML_DEPTH = 64
"""Tables and arrays inside each other. Each part of a dotted key is one level."""
MAX_TOML_DOTS = 250_000
"""Outside strings and comments. The parser takes about a kilobyte for each part of a key."""
MAX_FEATURE_BYTES = 1 * MIB
MAX_MESSAGE_BYTES = 4 * MIB
"""One line from a driver."""
MAX_LOG_BYTES = 1 * MIB
"""Kept of each log in the evidence: its beginning and its end."""
MAX_STDERR_BYTES = 256 * MIB
"""More than this from one driver is a flood."""
MAX_TEXT_CHARACTERS = 4_000
"""Kept of a backend's text in a failure message or a timeline."""
MAX_CERTIFICATE_BYTES = 16 * MIB


class Wait(Enum):
    """Seconds, and what they are allowed for. `timeout_scale` multiplies them."""

    START = (120, "a driver's answer to `start`")
    REPLY = (60, "a driver's answer to any other call")
    EXIT = (5, "a driver's exit after its input closes")
    JOB = (30, "a short job, from submission to its end")
    REACTION = (15, "a backend's next call to the fake, such as a clean-up")
    RETRY = (45, "a backend's recovery from a fault")
    POLL = (120, "a change that a backend only notices by polling")
    DWELL = (2, "watching that something does not happen; never scaled down")

    def seconds(self, scale: float) -> float:
        return self.value[0] * (max(scale, 1) if self is Wait.DWELL else scale)


DWELL_LATENCIES = 3
"""A dwell lasts at least this many times the backend's longest measured latency."""

LEAST_CORE_SHARE = 1 / 20
"""With less of a core than this, divided by `timeout_scale`, a correct backend may not pass."""

FAKE_SECONDS = 120
"""For a fake to start, or to answer the control API. It is ours, so it is not scaled."""
