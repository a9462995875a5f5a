"""The exit statuses, and which of our errors gives which."""

import traceback
from collections.abc import Callable
from enum import IntEnum
from typing import TypeVar

from mountproof.base.console import complain
from mountproof.base.errors import HarnessError, UsageError

Value = TypeVar("Value")


class ExitStatus(IntEnum):
    PASSED = 0
    FAILED = 1
    USAGE = 2
    HARNESS = 3


def attempt(work: Callable[[], Value]) -> Value | ExitStatus:
    """The result of `work`; or one message on why it has none, and the status for that."""
    try:
        return work()
    except UsageError as error:
        complain(error)
        return ExitStatus.USAGE
    except HarnessError as error:
        complain(error)
    except KeyboardInterrupt:
        complain("interrupted")
    except Exception as error:
        # Left to Python it would give 1, which says that a requirement failed.
        complain("".join(traceback.format_exception(error)))
    return ExitStatus.HARNESS
