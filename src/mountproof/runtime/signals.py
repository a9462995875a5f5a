"""The signals that ask a command to end."""

import signal
from collections.abc import Callable
from types import FrameType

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


def _on_hangup(handler: Handler) -> None:
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)
