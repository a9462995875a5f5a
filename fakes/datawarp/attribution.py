"""Which of a scenario's jobs a call is about."""

from mountproof.fakes.datawarp.arguments import Call

OPENING = ("setup", "paths")
"""Either may be the first call with a job's own token."""


class Attribution:
    """Jobs are numbered from 1, and known by a random mark in their script."""

    def __init__(self) -> None:
        self._marks: list[bytes] = []
        self._numbers: dict[str, int] = {}
        self._guesses: dict[str, int] = {}

    def announce(self, mark: str) -> None:
        self._marks.append(mark.encode())

    def job_of(self, call: Call) -> int | None:
        """None if neither this call nor an earlier one with its token showed a marked script."""
        script = call.files.get(call.job, b"")
        number = next((n for n, mark in enumerate(self._marks, 1) if mark in script), None)
        if number is None:
            return self._numbers.get(call.token)
        if call.function in OPENING:
            self._numbers[call.token] = number
        return number

    def likeliest_job_of(self, call: Call) -> int:
        """Without a mark, the job that was the latest when the token was first set up."""
        if call.function in OPENING:
            self._guesses.setdefault(call.token, len(self._marks))
        return self.job_of(call) or self._guesses.get(call.token, len(self._marks))
