"""A job as a scenario describes it, before it is submitted."""

from dataclasses import dataclass, field
from signal import Signals
from typing import Any

from mountproof.steps.batch.protocol import Kind, Storage

PROOF_FILE = "proof.txt"


@dataclass(frozen=True)
class Wanted:
    """Storage that a job asks for."""

    name: str
    storage: Storage
    proof: str | None = None
    """What its source holds in `PROOF_FILE`. The script is never told."""

    def __str__(self) -> str:
        kind = self.storage.kind
        what = kind if kind in (Kind.BUCKET, Kind.IMAGE, Kind.SNAPSHOT) else f"{kind} disk"
        return f'the {what} "{self.name}"'

    @property
    def source(self) -> str:
        return (self.storage.source or "").rpartition("/")[2]

    def probe(self) -> str:
        path = f"${self.storage.variable}"
        return (
            f'say "{self.name} path" "{path}"\n'
            f'say "{self.name} proof" "$(cat "{path}/{PROOF_FILE}" 2> /dev/null)"\n'
            f'(cd "{path}" && : > written) 2> /dev/null && writable=yes || writable=no\n'
            f'say "{self.name} writable" "$writable"'
        )


@dataclass
class Order:
    tasks: int = 1
    wanted: list[Wanted] = field(default_factory=list)
    machine_type: str | None = None
    time_limit_seconds: int | None = None
    spot: bool = False
    retries: int = 0
    preemption_retries: int = 0

    exit_status: int = 0
    signal: Signals | None = None
    """That kills the script."""
    seconds: int = 0
    text: str = ""
    """Lines in the script, of which it notes a digest."""
    failures: list[int] = field(default_factory=list)
    """The exit codes with which the service ends the first attempts, before their scripts start."""

    def __str__(self) -> str:
        plain = Order().request()
        asked = {name: value for name, value in self.request().items() if value != plain[name]}
        asked.pop("storage", None)
        storage = [
            wanted.storage.model_dump_json(exclude_defaults=True, exclude={"variable"})
            for wanted in self.wanted
        ]
        return ", ".join([*(f"{name} {value}" for name, value in asked.items()), *storage])

    @property
    def script_fails(self) -> bool:
        return bool(self.exit_status or self.signal)

    @property
    def is_plain(self) -> bool:
        return self.request() == Order().request()

    def body(self) -> str:
        lines = [wanted.probe() for wanted in self.wanted]
        if self.text:
            lines.append(f"sha256sum > /tmp/digest <<'END'\n{self.text}END")
            lines.append('say digest "$(cat /tmp/digest)"')
        if self.seconds:
            lines.append(f"sleep {self.seconds}")
        if self.signal:
            lines.append(f"kill -{self.signal.value} $$")
        if self.exit_status:
            # In two parts, so that a backend which echoes the script has not relayed the status.
            half = self.exit_status // 2
            lines.append(f"half={half}\nexit $((half + {self.exit_status - half}))")
        return "\n".join(lines)

    def container_outcome(self) -> dict[str, Any]:
        """A container is not run. It ends as the script would, and logs what a wrapper might."""
        status = 128 + self.signal if self.signal else self.exit_status
        output = f"the script ended with exit status {status}\n"
        return {"exit_code": status, "seconds": self.seconds, "output": output}

    def request(self) -> dict[str, Any]:
        return {
            "tasks": self.tasks,
            "storage": [wanted.storage for wanted in self.wanted],
            "machine_type": self.machine_type,
            "time_limit_seconds": self.time_limit_seconds,
            "spot": self.spot,
            "retries": self.retries,
            "preemption_retries": self.preemption_retries,
        }
