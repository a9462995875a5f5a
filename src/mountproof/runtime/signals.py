"""The signals that ask a command to end."""

import ctypes
import signal
from collections.abc import Callable
from types import FrameType

PR_SET_PDEATHSIG = 1

Handler = Callable[[int, FrameType | None], object]


def on_termination(handler: Handler) -> None:
    """Handle SIGTERM, and SIGHUP unless it is ignored, as under nohup."""
    signal.signal(signal.SIGTERM, handler)
    _on_hangup(handler)


def interrupt(number: int, frame: FrameType | None) -> None:
    """A handler that does what Ctrl-C does."""
    # A closing terminal sends SIGHUP twice, from the shell and the kernel. Clean-up must go on.
    _on_hangup(lambda *_: None)
    raise KeyboardInterrupt


def ignore_interruptions() -> None:
    """A second Ctrl-C must not cost the reports, which are moments away."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _on_hangup(handler: Handler) -> None:
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)
