"""A job as a scenario describes it, before it is submitted."""

from dataclasses import dataclass, field
from signal import Signals
from typing import Any

from mountproof.steps.batch.protocol import Kind, Storage
from mountproof.steps.batch.transfers import Transfer

PROOF_FILE = "proof.txt"
STREAMS = {"stdout": 1, "stderr": 2}
NOTE_BINDS = r"""say binds "$(cat /run/batch/binds 2> /dev/null | tr '\n' '\t')" """.strip()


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
        """The path is noted without links, since a backend may lead the script through one."""
        path = f"${self.storage.variable}"
        resolved = f'readlink -e "{path}" 2> /dev/null || echo "{path}"'
        return (
            f'say "{self.name} path" "$({resolved})"\n'
            f'say "{self.name} proof" "$(cat "{path}/{PROOF_FILE}" 2> /dev/null)"\n'
            f'(cd "{path}" && : > written) 2> /dev/null && writable=yes || writable=no\n'
            f'say "{self.name} writable" "$writable"'
        )


@dataclass
class Order:
    tasks: int = 1
    wanted: list[Wanted] = field(default_factory=list)
    machine_type: str | None = None
    template: str | None = None
    time_limit_seconds: int | None = None
    spot: bool = False
    retries: int = 0
    preemption_retries: int = 0
    inputs: list[Transfer] = field(default_factory=list)
    outputs: list[Transfer] = field(default_factory=list)

    exit_status: int = 0
    signal: Signals | None = None
    """That kills the script."""
    seconds: int = 0
    text: str = ""
    """Lines in the script, of which it notes a digest."""
    prints: bool = False
    """Whether the script prints a line on each stream, with a word that it makes up and notes."""
    failures: list[int] = field(default_factory=list)
    """The exit codes with which the service ends the first attempts, before their scripts start."""

    def __str__(self) -> str:
        plain = Order().request()
        asked = {name: value for name, value in self.request().items() if value != plain[name]}
        asked.pop("storage", None)
        for name in asked.keys() & {"inputs", "outputs"}:
            asked[name] = " and ".join(file.url for file in asked[name])
        storage = [
            wanted.storage.model_dump_json(exclude_defaults=True, exclude={"variable"})
            for wanted in self.wanted
        ]
        return ", ".join([*(f"{name} {value}" for name, value in asked.items()), *storage])

    @property
    def script_fails(self) -> bool:
        return bool(self.exit_status or self.signal)

    @property
    def lacks_a_file(self) -> bool:
        return not all(transfer.files for transfer in (*self.inputs, *self.outputs))

    @property
    def must_really_run(self) -> bool:
        """No scripted outcome can stand in for its script."""
        return bool(self.inputs or self.outputs or self.prints)

    @property
    def is_plain(self) -> bool:
        return self.request() == Order().request()

    def body(self) -> str:
        lines = [NOTE_BINDS] if self.wanted else []
        lines += [wanted.probe() for wanted in self.wanted]
        lines += [transfer.reading() for transfer in self.inputs]
        lines += [transfer.writing() for transfer in self.outputs]
        if self.prints:
            lines.append('word=$(mktemp -u XXXXXXXXXXXX)\nsay printed "$word"')
            lines += [f'echo "{name}-$word" >&{number}' for name, number in STREAMS.items()]
        if self.text:
            lines.append(f"sha256sum > /tmp/digest <<'END'\n{self.text}END")
            lines.append('say digest "$(cat /tmp/digest)"')
        return "\n".join([*lines, *self._ending()])

    def _ending(self) -> list[str]:
        lines = [f"sleep {self.seconds}"] if self.seconds else []
        if self.signal:
            lines.append(f"kill -{self.signal.value} $$")
        if self.exit_status:
            # In two parts, so that a backend which echoes the script has not relayed the status.
            half = self.exit_status // 2
            lines.append(f"half={half}\nexit $((half + {self.exit_status - half}))")
        return lines

    def container_outcome(self) -> dict[str, Any]:
        """A container that cannot be run ends as the script would, and logs as a wrapper might."""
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
            # None is left out, so a driver without the capability never gets these.
            "inputs": [transfer.file for transfer in self.inputs] or None,
            "outputs": [transfer.file for transfer in self.outputs] or None,
            "template": self.template,
        }
