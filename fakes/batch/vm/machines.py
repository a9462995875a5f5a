"""Runs a world's scripts and containers as real processes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from mountproof.fakes.batch.containers.errors import CannotRun
from mountproof.fakes.batch.containers.shortfalls import Shortfalls
from mountproof.fakes.batch.storage.buckets import Bucket, Store
from mountproof.fakes.batch.timers import Action
from mountproof.fakes.batch.vm.ext4 import ToolError
from mountproof.fakes.batch.vm.files import Images, VmFiles
from mountproof.fakes.batch.vm.orders import Endpoint
from mountproof.fakes.batch.vm.process import Process, Serve
from mountproof.fakes.batch.vm.records import Runnable, Vm
from mountproof.fakes.batch.vm.sandbox import Sandbox
from mountproof.fakes.core.clock import Clock
from mountproof.fakes.core.files import remove_tree
from mountproof.fakes.core.tasks import Tasks

MAX_RUNNABLES_AT_ONCE = 64
_OUR_FAILURE = 50000


class _Run:
    def __init__(self, runnable: Runnable, serve: Serve) -> None:
        self.runnable = runnable
        self.shortfalls = Shortfalls(runnable.container, (it.path for it in runnable.vm.mounts))
        self.process = Process(serve, self._on_output)
        self.ended = asyncio.Event()

    def _on_output(self, severity: str, text: str) -> None:
        self.shortfalls.read(text)
        self.runnable.on_output(severity, text)


@dataclass
class _Guest:
    files: "asyncio.Task[VmFiles] | None" = None
    runs: "dict[_Run, asyncio.Task[None]]" = field(default_factory=dict)


class LocalMachines:
    """A VM gets its files when its first runnable starts, so scripted jobs cost nothing."""

    def __init__(self, folder: Path, sandbox: Callable[[], Sandbox], serve: Serve) -> None:
        self.endpoint: Endpoint
        """Set once the world that it leads to exists."""
        self.on_gap: Callable[[str, str], None] = lambda call, cause: None
        self._folder, self._sandbox, self._serve = folder, sandbox, serve
        self._images = Images(folder)
        self._guests: dict[Vm, _Guest] = {}
        self._notes: dict[Vm, Bucket] = {}
        self._launched: set[_Run] = set()
        self._tasks = Tasks()
        self._room = asyncio.Semaphore(MAX_RUNNABLES_AT_ONCE)

    async def prepare(self) -> None:
        with suppress(ToolError):  # Only a world that runs a script falls short.
            await asyncio.to_thread(lambda: self._sandbox().prepare())

    def run(self, runnable: Runnable) -> Action:
        guest, run = self._guests.setdefault(runnable.vm, _Guest()), _Run(runnable, self._serve)
        guest.runs[run] = self._tasks.spawn(self._run(guest, run))
        guest.runs[run].add_done_callback(lambda _: guest.runs.pop(run))
        return run.process.stop

    def append(self, vm: Vm, path: str, text: str) -> None:
        files = self._guests[vm].files if vm in self._guests else None
        if files and files.done() and not files.exception():
            files.result().append(path, text)

    def delete(self, vm: Vm) -> None:
        if guest := self._guests.pop(vm, None):
            for run in guest.runs:
                run.process.stop()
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
        return VmFiles(
            self._folder / str(vm.id), vm, self._sandbox(), self._images, notes, self.endpoint
        )

    async def _clean_up(self, vm: Vm, guest: _Guest) -> None:
        await asyncio.gather(*guest.runs.values())
        if guest.files:
            if guest.files.exception() is None:
                guest.files.result().close()
            await asyncio.to_thread(remove_tree, self._folder / str(vm.id))

    async def _run(self, guest: _Guest, run: _Run) -> None:
        runnable = run.runnable
        try:
            async with self._room:
                report = partial(runnable.on_exit, await self._execute(guest, run))
        except CannotRun as cause:
            report = partial(runnable.on_shortfall, str(cause))
        except Exception as error:
            self.on_gap("script", str(error) if isinstance(error, ToolError) else repr(error))
            if not run.process.stopped:
                runnable.on_output("ERROR", f"mountproof cannot run this script: {error}\n")
            report = partial(runnable.on_exit, _OUR_FAILURE)
        if not run.process.stopped:
            report()

    async def _execute(self, guest: _Guest, run: _Run) -> int:
        # A retry must find its earlier attempt dead, and that attempt's files in their bucket.
        for earlier in [each for each in self._launched if each.process.stopped]:
            await earlier.ended.wait()
        files = None if run.process.stopped else await self._files(guest, run.runnable)
        if files is None or run.process.stopped:
            return _OUR_FAILURE
        notes = self.notes(run.runnable.vm)
        self._launched.add(run)
        try:
            orders = files.orders.for_runnable(run.runnable)
            for bucket in files.buckets:
                await asyncio.to_thread(bucket.refresh)
            exit_code = await run.process.run(orders)
            for bucket in files.buckets:
                await asyncio.to_thread(bucket.write_back)
        finally:
            self._launched.remove(run)
            run.ended.set()
        if cause := run.shortfalls.cause(exit_code, self.notes(run.runnable.vm) != notes):
            raise CannotRun(cause)
        return exit_code

    async def _files(self, guest: _Guest, runnable: Runnable) -> VmFiles:
        if not guest.files:
            guest.files = asyncio.create_task(asyncio.to_thread(self._boot, runnable.vm))
        try:
            return await guest.files
        except ToolError as error:
            if runnable.container:  # Its outcome can be scripted on any machine.
                raise CannotRun(str(error)) from None
            raise
