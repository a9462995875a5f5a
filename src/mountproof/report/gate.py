"""The gate: what a run means for a CI job."""

from dataclasses import dataclass

from mountproof.base.exit_status import ExitStatus


@dataclass(frozen=True)
class Gate:
    errors: int
    """Scenarios, or problems of the whole run, that left us without a verdict."""
    failures: int
    """Not counting the known ones."""
    stale_entries: list[str]
    """What is wrong with `[known_failures]`."""
    warnings: list[str]
    """What does not fail it: an entry that is stale only by luck, scripted results, exposure."""

    @property
    def status(self) -> ExitStatus:
        if self.errors:
            return ExitStatus.HARNESS
        return ExitStatus.FAILED if self.failures or self.stale_entries else ExitStatus.PASSED

    def __str__(self) -> str:
        if self.status is ExitStatus.PASSED:
            return "passes"
        counts = {
            "error": self.errors,
            "failed scenario": self.failures,
            "stale known failure": len(self.stale_entries),
        }
        reasons = [f"{n} {what}{'s' * (n > 1)}" for what, n in counts.items() if n]
        return f"fails ({', '.join(reasons)})"
