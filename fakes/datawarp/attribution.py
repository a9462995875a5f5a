"""Which of a scenario's jobs a call is about."""

from mountproof.fakes.datawarp.arguments import Call


class Attribution:
    """Jobs are numbered from 1, and known by a random mark in their script."""

    def __init__(self) -> None:
        self._marks: list[bytes] = []
        self._numbers: dict[str, int] = {}

    @property
    def latest(self) -> int:
        return len(self._marks)

    def announce(self, mark: str) -> None:
        self._marks.append(mark.encode())

    def job_of(self, call: Call) -> int | None:
        """None if neither this call nor an earlier one with its token showed a marked script."""
        script = call.files.get(call.job, b"")
        number = next((n for n, mark in enumerate(self._marks, 1) if mark in script), None)
        if number is None:
            return self._numbers.get(call.token)
        if call.function in ("setup", "paths"):
            self._numbers[call.token] = number
        return number
