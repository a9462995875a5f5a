"""One DataWarp: its commands, its faults, and what steps may do to it."""

import signal
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mountproof.fakes.core.faults import Fault
from mountproof.fakes.core.world import World, control
from mountproof.fakes.datawarp.arguments import Call, UsageExit, parse_call
from mountproof.fakes.datawarp.attribution import Attribution
from mountproof.fakes.datawarp.config import (
    BufferConfig,
    DataWarpConfig,
    Dialect,
    PoolConfig,
    check_fault,
)
from mountproof.fakes.datawarp.directives import BufferRequest, check_name
from mountproof.fakes.datawarp.errors import DataWarpError, PoolFullError, UnsupportedError
from mountproof.fakes.datawarp.functions import Functions, Reply
from mountproof.fakes.datawarp.model import Allocator, Identity, Pool, Session

MAX_QUOTED_CHARACTERS = 120
MALFORMED = '{"error": "down"}'


class DataWarpWorld(World):
    def __init__(self, config: DataWarpConfig, workspace: Path) -> None:
        super().__init__(config, workspace)
        self.allocator = Allocator(config.pools, config.first_ids, self.clock)
        dialect = Dialect(**config.model_dump(include=set(Dialect.model_fields)))
        self.functions = Functions(self.allocator, workspace, dialect)
        self._attribution = Attribution()
        for token, buffer in config.buffers.items():
            self.plant(token, **buffer.model_dump())

    def parse(
        self, program: str, arguments: Sequence[str], files: Mapping[str, bytes]
    ) -> Call | Reply:
        """The call that a command line makes, or the answer to one that makes none."""
        try:
            return parse_call(program, arguments, files)
        except UsageExit as usage:
            text = str(usage)
            self.journal.record(program, f"exit {usage.status}  {text.splitlines()[-1]}")
            return Reply(usage.status, stderr=text) if usage.status else Reply(stdout=text)

    def fault_for(self, call: Call) -> Fault | None:
        session = self.allocator.sessions.get(call.token)
        arguments = {
            "token": call.token,
            "hurry": call.hurry,
            "phase": "new" if session is None else "mounted" if session.was_mounted else "set-up",
            # A backend may show DataWarp only the directives, and `create_persistent` no script.
            "job": self._attribution.likeliest_job_of(call),
        }
        return self.faults.take(call.function, arguments)

    def answer(self, call: Call, fault: Fault | None = None) -> Reply:
        """Serve a call. One that a fault strikes changes nothing."""
        before = self._session_of(call)
        reply = _faulty_reply(call, fault) if fault else self._serve(call)
        first_line = (reply.stderr or reply.stdout).partition("\n")[0]
        cut = "..." if len(first_line) > MAX_QUOTED_CHARACTERS else ""
        said = f'"{first_line[:MAX_QUOTED_CHARACTERS]}{cut}"' if first_line else "no output"
        summary = f"exit {reply.status}  {said}" + f"  ({reply.remark})" * bool(reply.remark)
        event = "faulted" if fault else "failed" if reply.status else "done"
        self.note(call, event, summary, session=self._session_of(call) or before, **reply.details)
        return reply

    def note(self, call: Call, event: str, summary: str, **details: Any) -> None:
        """`event` is done, failed, faulted, blocked or abandoned."""
        if "session" not in details:
            details["session"] = self._session_of(call)
        details |= {"function": call.function, "token": call.token[:100], "hurry": call.hurry}
        details |= {"user": call.user, "group": call.groupid}
        job = self._attribution.job_of(call)
        self.journal.record(call.label, summary, event=event, job=job, **details)

    def _session_of(self, call: Call) -> dict[str, Any] | None:
        known = self.allocator.sessions.get(call.token)
        return self._describe(known) if known else None

    def _serve(self, call: Call) -> Reply:
        try:
            nodes = {"nodes": call.nodes(), "execution_nodes": call.execution_nodes()}
            reply: Reply = getattr(self.functions, call.function)(call)
        except DataWarpError as error:
            if isinstance(error, UnsupportedError):
                self.journal.record_gap(call.label, str(error))
            is_full = isinstance(error, PoolFullError)
            return Reply(1, stderr=str(error), details={"pool_was_full": is_full})
        return replace(reply, details={**reply.details, **nodes})

    @control
    def inject(self, call: str, kind: str = "fail", **details: Any) -> None:
        self.faults.add(check_fault(Fault(call=call, kind=kind, **details)))

    @control
    def announce_job(self, mark: str) -> None:
        """The next job's script holds `mark`, by which its calls are known."""
        self._attribution.announce(mark)

    @control
    def speak(self, **dialect: Any) -> None:
        """Change keys of the dialect."""
        self.functions.dialect = Dialect(**self.functions.dialect.model_dump() | dialect)

    @control
    def set_pool(self, name: str, **settings: Any) -> None:
        """Add a pool, or replace one that no session uses."""
        spaces = (session.instance for session in self.allocator.sessions.values())
        if any(space and space.pool.name == name for space in spaces):
            raise DataWarpError(f"pool {name} is in use")
        self.allocator.pools[check_name(name)] = Pool(name, PoolConfig(**settings))
        self.journal.record("pool set", name)

    @control
    def plant(self, token: str, **settings: Any) -> None:
        """Make a buffer as an administrator would. A token that starts with a digit is a job's."""
        buffer, is_job = BufferConfig(**settings), token[:1].isdigit()
        request = BufferRequest(buffer.capacity, buffer.pool)
        session = self.functions.open(
            token, Identity("CLI", buffer.owner), request, persistent=not is_job
        )
        if session.instance:
            self.functions.storage.fill(session.instance, buffer.files)
        self.journal.record("administrator", f"created {token}")

    @control
    def remove(self, token: str) -> None:
        self.functions.close(token)
        self.journal.record("administrator", f"destroyed {token}")

    @control
    def sessions(self) -> list[dict[str, Any]]:
        return [self._describe(session) for session in self.allocator.sessions.values()]

    @control
    def free_bytes(self) -> dict[str, int]:
        return {name: pool.free * pool.granularity for name, pool in self.allocator.pools.items()}

    def _describe(self, session: Session) -> dict[str, Any]:
        space = session.instance
        return {
            "id": session.id,
            "token": session.token,
            "owner": session.identity.owner,
            "group": session.identity.group,
            "creator": session.identity.creator,
            "persistent": session.persistent,
            "mounted": session.active is not None,
            "size": space.size if space else 0,
            "asked": session.request.size,
            "granularity": space and space.pool.granularity,
            "pool": space and space.pool.name,
            "access": list(space.configurations) if space else [],
            "type": space and space.type,
            "directory": space and str(self.functions.storage.directory(space)),
        }


def _faulty_reply(call: Call, fault: Fault) -> Reply:
    if fault.kind == "crash":
        return Reply(-signal.SIGKILL.value, remark="injected")
    if fault.kind == "malformed":
        return Reply(fault.code or 0, stdout=fault.message or MALFORMED, remark="injected")
    message = fault.message or f"{call.function} failed: DataWarp service unavailable"
    return Reply(1 if fault.code is None else fault.code, stderr=message, remark="injected")
