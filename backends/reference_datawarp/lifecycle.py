"""Takes a job through its phases. Each job has a thread, and each phase can be repeated."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mountproof.backends.reference_datawarp.datawarp import CallFailed, DataWarp, Interrupted
from mountproof.backends.reference_datawarp.job import Job, kill
from mountproof.backends.reference_datawarp.request import Space

RETRY_SECONDS = 0.2
BEFORE_SCRIPT = ("queued", "allocate", "deallocate", "stage_in", "mount")


class Lifecycle:
    def __init__(self, datawarp: DataWarp, settings: dict[str, Any]) -> None:
        self.datawarp = datawarp
        self.settings = settings
        self.promised: dict[str, dict[str, int]] = {}
        """Space, by job and pool, that DataWarp may not have counted yet."""
        self.admitting = threading.Lock()

    def work(self, job: Job) -> None:
        while job.phase != "done" and not self.datawarp.stopping:
            try:
                self.wait(job, lambda: not job.held)
                getattr(self, job.phase)(job)
            except CallFailed as failure:
                self.on_failure(job, failure)
            except Interrupted:
                with self.datawarp.changed:
                    if job.order:
                        self.obey(job, job.order)
                    job.order = None
            with self.datawarp.changed:
                self.datawarp.changed.notify_all()

    def wait(self, job: Job, condition: Callable[[], object], seconds: float | None = None) -> None:
        datawarp = self.datawarp
        with datawarp.changed:
            datawarp.changed.wait_for(
                lambda: datawarp.stopping or job.order or condition(), seconds
            )
            datawarp.check(job)

    def call(self, job: Job, function: str, *arguments: object) -> str:
        return self.datawarp.call(job, function, "--token", job.id, "--job", job.script, *arguments)

    # Before the script

    def validate(self, job: Job) -> None:
        if self.needs_datawarp(job) and self.can_validate():
            self.datawarp.call(job, "job_process", "--job", job.script)

    def can_validate(self) -> bool:
        """Until DataWarp has answered once, a request is taken on trust."""
        return bool(self.datawarp.granularities)

    def needs_datawarp(self, job: Job) -> bool:
        return job.request.needs_datawarp

    def queued(self, job: Job) -> None:
        self.wait(job, lambda: job.after is None or self.has_staged_out(job.after))
        if not self.needs_datawarp(job):
            job.phase = "run"
            return
        while not (self.has_reservations(job) and self.claim_space(job)):
            self.wait(job, lambda: False, RETRY_SECONDS)
        job.phase = "allocate"

    def has_staged_out(self, job: Job) -> bool:
        return job.outcome not in (None, "requeued") and job.phase in ("teardown", "done")

    def has_reservations(self, job: Job) -> bool:
        request = job.request
        if not (request.uses or request.creates or request.destroys):
            return True
        known = self.datawarp.read_sessions()
        return known and set(request.uses) <= {*self.datawarp.owners, *request.creates}

    def claim_space(self, job: Job) -> bool:
        wanted: dict[str, int] = {}
        for space in (job.request.buffer, *self.missing(job).values()):
            wanted[space.pool] = wanted.get(space.pool, 0) + space.size
        with self.admitting:
            # Promises first: one that ends after this is in the listing.
            promises = list(self.promised.values())
            if any(wanted.values()) and not self.datawarp.read_pools():
                return False
            if not all(self.fits(pool, size, promises) for pool, size in wanted.items() if size):
                return False
            self.promised[job.id] = wanted
        return True

    def fits(self, pool: str, size: int, promises: list[dict[str, int]]) -> bool:
        promised = sum(promise.get(pool, 0) for promise in promises)
        return size + promised <= self.datawarp.free.get(pool, 0)

    def missing(self, job: Job) -> dict[str, Space]:
        creates = job.request.creates
        return {name: creates[name] for name in creates if name not in self.datawarp.owners}

    def allocate(self, job: Job) -> None:
        try:
            for name in (*job.request.creates, *job.request.destroys):
                if not self.may_touch(job, name):
                    return job.hold(f"the reservation {name} belongs to another user")
            for name, space in self.missing(job).items():
                self.create(job, name, space)
            self.destroy_reservations(job)
            self.setup(job)
        finally:
            self.promised.pop(job.id, None)
        job.phase = "stage_in"
        return None

    def may_touch(self, job: Job, name: str) -> bool:
        return self.datawarp.owners.get(name, job.uid) == job.uid

    def create(self, job: Job, name: str, space: Space) -> None:
        flags = ("-c", "CLI", "-t", name, "-u", self.owner(job), "-C", self.capacity(space))
        kind = ("-a", space.access, "-T", space.type)
        output = self.datawarp.call(job, "create_persistent", *flags, *kind)
        if "created" not in output:
            self.on_nothing_created(job, output)
        self.datawarp.owners[name] = job.uid

    def on_nothing_created(self, job: Job, output: str) -> None:
        raise CallFailed("create_persistent", output)

    def owner(self, job: Job) -> int:
        return job.uid

    def destroy_reservations(self, job: Job) -> None:
        for name in job.request.destroys:
            if name in self.datawarp.owners:
                self.datawarp.call(job, "teardown", "--token", name, "--job", job.script)
                self.datawarp.owners.pop(name, None)

    def setup(self, job: Job) -> None:
        identity = ("--caller", "REFERENCE", "--user", self.owner(job), "--groupid", job.gid)
        self.call(job, "setup", *identity, "--capacity", self.capacity(job.request.buffer))

    def capacity(self, space: Space) -> str:
        return f"{space.pool}:{space.size}{space.unit}"

    def stage_in(self, job: Job) -> None:
        self.stage(job, "data_in")
        if job.request.buffer.size:
            self.check_size(job)
        job.phase = "mount"

    def stage(self, job: Job, function: str) -> None:
        try:
            self.call(job, function)
        except CallFailed as failure:
            if job.request.has_dw_lines or not failure.no_session:
                raise

    def check_size(self, job: Job) -> None:
        """Only for the record: free space is always read from DataWarp."""
        with contextlib.suppress(CallFailed):
            print(self.datawarp.call(job, "real_size", "--token", job.id), end="")

    def mount(self, job: Job) -> None:
        if self.needs_paths(job):
            job.variables = self.read_paths(job)
        if self.needs_mount(job):
            self.call(job, "pre_run", "--nodehostnamefile", self.node_file(job))
        job.phase = "run"

    def node_file(self, job: Job) -> Path:
        path = Path(job.script + ".nodes")
        path.write_text("\n".join(job.nodes))
        return path

    def needs_paths(self, job: Job) -> bool:
        return job.request.has_dw_lines

    def needs_mount(self, job: Job) -> bool:
        return job.request.has_dw_lines

    def read_paths(self, job: Job) -> dict[str, str]:
        self.call(job, "paths", "--pathfile", job.script + ".paths")
        lines = os.fsdecode(Path(job.script + ".paths").read_bytes()).splitlines()
        return dict(line.split("=", 1) for line in lines)

    # The script and after

    def run(self, job: Job) -> None:
        if job.leader:
            self.accompany(job, job.leader)
            return
        self.wait(job, lambda: all(it.phase not in BEFORE_SCRIPT for it in job.followers))
        with self.datawarp.changed:
            self.datawarp.check(job)
            process = job.process = job.process or self.launch(job)
        self.wait(job, lambda: process.returncode is not None)
        job.outcome = "failed" if process.returncode else "succeeded"
        job.phase = self.phase_after_script(job)

    def accompany(self, job: Job, leader: Job) -> None:
        self.wait(job, lambda: leader.outcome)
        job.outcome = leader.outcome
        job.phase = self.phase_after_script(job)

    def launch(self, job: Job) -> subprocess.Popen[bytes]:
        environment = {"PATH": os.environ["PATH"], **job.variables}
        if job.task is not None:
            environment["TASK"] = str(job.task)
        process = subprocess.Popen(["/bin/sh", job.script], env=environment, start_new_session=True)

        def watch() -> None:
            process.wait()
            self.end_script(process)
            with self.datawarp.changed:
                self.datawarp.changed.notify_all()

        threading.Thread(target=watch, daemon=True).start()
        return process

    def end_script(self, process: subprocess.Popen[bytes]) -> None:
        """With its children, which may outlive it."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def phase_after_script(self, job: Job) -> str:
        return "teardown" if job.hurry or not self.needs_datawarp(job) else "stage_out"

    def stage_out(self, job: Job) -> None:
        self.call(job, "post_run")
        self.stage(job, "data_out")
        self.send_mail(job)
        job.phase = "teardown"

    def send_mail(self, job: Job) -> None:
        job.mails += job.wants_mail and job.request.stages_out

    def teardown(self, job: Job) -> None:
        while self.needs_datawarp(job) and not self.try_teardown(job):
            self.wait(job, lambda: False, RETRY_SECONDS)
        job.process = None
        if job.outcome == "requeued":
            job.outcome, job.phase, job.hurry = None, "queued", False
        elif job.outcome is None:
            job.phase, job.hurry = "queued", False
            job.hold(job.reason)
        else:
            job.phase = "done"

    def try_teardown(self, job: Job) -> bool:
        try:
            self.call(job, "teardown", *["--hurry"] * job.hurry)
        except CallFailed as failure:
            return self.is_torn_down(failure)
        return True

    def is_torn_down(self, failure: CallFailed) -> bool:
        return failure.no_session

    # Departures from the plan

    def on_failure(self, job: Job, failure: CallFailed) -> None:
        """A job with no outcome yet is held after its teardown."""
        job.reason = str(failure)
        gives_up = self.settings["teardown_after_failure"] and job.phase.startswith("stage_")
        if gives_up or failure.function == "pre_run":
            job.phase, job.hurry = "teardown", True
        elif failure.function == "paths":
            job.hold(job.reason, "JobHeldAdmin")
        else:
            job.hold(job.reason)

    def obey(self, job: Job, order: str) -> None:
        job.release()
        self.promised.pop(job.id, None)
        job.hurry = job.hurry or order == "hurry" or job.phase in BEFORE_SCRIPT
        if job.outcome in (None, "requeued"):
            job.outcome = "requeued" if order == "requeue" else "cancelled"
        if job.phase == "run":
            if job.process:
                self.end_script(job.process)
            job.phase = self.phase_after_script(job)
        elif job.hurry:
            job.phase = "teardown"

    def recover(self, job: Job) -> None:
        """After a restart. A job that was admitted must find its space again."""
        if job.phase == "allocate":
            job.phase = "deallocate"

    def deallocate(self, job: Job) -> None:
        with contextlib.suppress(CallFailed):
            self.call(job, "teardown", "--hurry")
        job.phase = "queued"

    def sweep(self, jobs: dict[str, Job]) -> None:
        """Tear down the buffers of jobs that no longer exist."""
        for token in list(self.datawarp.owners):
            if token.isdigit() and token not in jobs:
                with contextlib.suppress(CallFailed):
                    self.datawarp.call(None, "teardown", "--token", token, "--hurry")

    def poll(self) -> None:
        self.datawarp.read_sessions()

    def reconfigure(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.datawarp.timeouts = settings["timeouts"]

    def reached_by_order(self, job: Job) -> list[Job]:
        return [job, *job.followers]

    def interrupt(self, job: Job) -> None:
        kill(job.call)

    def await_thread(self, thread: threading.Thread) -> None:
        thread.join()
