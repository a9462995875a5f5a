"""Runs a world's scripts as real processes."""

import asyncio
import codecs
from asyncio.subprocess import PIPE
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mountproof.fakes.batch.storage.buckets import Bucket, Store
from mountproof.fakes.batch.timers import Action
from mountproof.fakes.batch.vm.ext4 import ToolError
from mountproof.fakes.batch.vm.files import Images, VmFiles
from mountproof.fakes.batch.vm.records import Script, Vm
from mountproof.fakes.batch.vm.sandbox import FAILURE_PREFIX, LAUNCHER, Sandbox
from mountproof.fakes.core.clock import Clock
from mountproof.fakes.core.files import remove_tree
from mountproof.fakes.core.tasks import Tasks

MAX_SCRIPTS_AT_ONCE = 64
MAX_LINE_CHARACTERS = 65_536
_OUR_FAILURE = 50000


@dataclass(eq=False)
class _Run:
    script: Script
    stopped: bool = False
    process: asyncio.subprocess.Process | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def stop(self) -> None:
        self.stopped = True
        if self.process and self.process.stdin:
            self.process.stdin.close()


@dataclass
class _Guest:
    files: "asyncio.Task[VmFiles] | None" = None
    runs: "dict[_Run, asyncio.Task[None]]" = field(default_factory=dict)


class LocalMachines:
    """A VM gets its files when its first script starts, so container jobs cost nothing."""

    def __init__(self, folder: Path, sandbox: Callable[[], Sandbox]) -> None:
        self.on_gap: Callable[[str, str], None] = lambda call, cause: None
        self._folder, self._sandbox = folder, sandbox
        self._images = Images(folder)
        self._guests: dict[Vm, _Guest] = {}
        self._notes: dict[Vm, Bucket] = {}
        self._launched: set[_Run] = set()
        self._tasks = Tasks()
        self._room = asyncio.Semaphore(MAX_SCRIPTS_AT_ONCE)

    async def prepare(self) -> None:
        with suppress(ToolError):  # Only a world that runs a script falls short.
            await asyncio.to_thread(lambda: self._sandbox().prepare())

    def run(self, script: Script) -> Action:
        guest, run = self._guests.setdefault(script.vm, _Guest()), _Run(script)
        guest.runs[run] = self._tasks.spawn(self._run(guest, run))
        guest.runs[run].add_done_callback(lambda _: guest.runs.pop(run))
        return run.stop

    def delete(self, vm: Vm) -> None:
        if guest := self._guests.pop(vm, None):
            for run in guest.runs:
                run.stop()
            self._tasks.spawn(self._clean_up(vm, guest))

    def notes(self, vm: Vm) -> dict[str, bytes]:
        return self._notes[vm].files() if vm in self._notes else {}

    async def close(self) -> None:
        for vm in list(self._guests):
            self.delete(vm)
        await self._tasks.finish()
        if self._folder.exists():
            await asyncio.to_thread(remove_tree, self._folder)

    def _boot(self, vm: Vm) -> VmFiles:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        notes = self._notes[vm] = Bucket("notes", Store(Clock(), self._folder))
        return VmFiles(self._folder / str(vm.id), vm, self._sandbox(), self._images, notes)

    async def _clean_up(self, vm: Vm, guest: _Guest) -> None:
        await asyncio.gather(*guest.runs.values())
        if guest.files:
            if guest.files.exception() is None:
                guest.files.result().close()
            await asyncio.to_thread(remove_tree, self._folder / str(vm.id))

    async def _run(self, guest: _Guest, run: _Run) -> None:
        try:
            async with self._room:
                exit_code = await self._execute(guest, run)
        except Exception as error:
            self.on_gap("script", str(error) if isinstance(error, ToolError) else repr(error))
            if not run.stopped:
                run.script.on_output("ERROR", f"mountproof cannot run this script: {error}\n")
            exit_code = _OUR_FAILURE
        if not run.stopped:
            run.script.on_exit(exit_code)

    async def _execute(self, guest: _Guest, run: _Run) -> int:
        # A retry must find its earlier attempt dead, and that attempt's files in their bucket.
        for earlier in [each for each in self._launched if each.stopped]:
            await earlier.ended.wait()
        if not run.stopped and not guest.files:
            guest.files = asyncio.create_task(asyncio.to_thread(self._boot, run.script.vm))
        files = await guest.files if guest.files else None
        if files is None or run.stopped:
            return _OUR_FAILURE
        self._launched.add(run)
        try:
            exit_code = await _launch(run, files.orders(run.script))
            for bucket in files.buckets:
                bucket.write_back()
        finally:
            self._launched.remove(run)
            run.ended.set()
        return exit_code


async def _launch(run: _Run, orders: bytes) -> int:
    process = await asyncio.create_subprocess_exec(
        *LAUNCHER, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
    )
    assert process.stdin is not None
    process.stdin.write(orders)
    run.process = process
    if run.stopped:
        run.stop()
    _, complaint = await asyncio.gather(
        _forward(run, "INFO", process.stdout), _forward(run, "ERROR", process.stderr)
    )
    exit_code = await process.wait()
    process.stdin.close()
    if complaint.startswith(FAILURE_PREFIX):
        raise ToolError(complaint.strip())
    return exit_code


async def _forward(run: _Run, severity: str, stream: asyncio.StreamReader | None) -> str:
    """Pass a stream on in whole lines, and return how it began."""
    assert stream is not None
    decoder, rest, first = codecs.getincrementaldecoder("utf-8")("replace"), "", ""
    while data := await stream.read(MAX_LINE_CHARACTERS):
        text = rest + decoder.decode(data)
        end = len(text) if len(text) > MAX_LINE_CHARACTERS else text.rfind("\n") + 1
        first, rest = first or text, text[end:]
        run.script.on_output(severity, text[:end])
    run.script.on_output(severity, rest + decoder.decode(b"", final=True))
    return first
