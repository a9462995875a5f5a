"""Whose fault it is: the backend's, the user's or ours."""

STAYS_UP = "the backend stays up"
"""What was expected, when a driver reports that its backend has crashed."""


class Nonconformance(Exception):
    """The backend broke a requirement. Nothing else gives the outcome `failed`."""

    def __init__(self, expected: str, observed: str) -> None:
        super().__init__(f"expected {expected}; observed {observed}")
        self.expected = expected
        self.observed = observed
        self.laws: list[str] = []
        """The ids of the broken laws, if no step failed. This is the breach of the first."""


class Overdue(Nonconformance):
    """A deadline was missed: the only failure that a busy machine can cause."""


class NotYet(Nonconformance):
    """A requirement is unmet so far. `Context.eventually` looks again."""

    def after(self, seconds: float) -> Overdue:
        return Overdue(f"{self.expected} within {seconds:g} s", self.observed)


class NotApplicable(Exception):
    """The backend lacks, or lawfully refused, the very thing that a scenario is about."""


class HarnessError(Exception):
    """A fake, driver, tool or engine let us down, so there is no verdict."""


class DriverFailed(HarnessError):
    """The driver answered a call with an error, and can still be asked others."""


class UsageError(Exception):
    """The command line or a configuration file is wrong."""
