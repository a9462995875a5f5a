"""What each function of `dw_wlm_cli` does."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mountproof.fakes.datawarp import dwstat, listings
from mountproof.fakes.datawarp.arguments import DWSTAT_UNSUPPORTED, Call
from mountproof.fakes.datawarp.config import Dialect
from mountproof.fakes.datawarp.directives import (
    BUFFER_TYPES,
    BufferRequest,
    Directives,
    check_choice,
    check_name,
    job_variable,
    parse_access,
    parse_directives,
)
from mountproof.fakes.datawarp.errors import DataWarpError, UnsupportedError
from mountproof.fakes.datawarp.model import Allocator, Identity, Instance, Session
from mountproof.fakes.datawarp.sizes import parse_capacity
from mountproof.fakes.datawarp.staging import Stager
from mountproof.fakes.datawarp.storage import Storage

STAGED = "stage operations completed"


@dataclass(frozen=True)
class Reply:
    status: int = 0
    """If negative, the command dies of that signal."""
    stdout: str = ""
    stderr: str = ""
    pathfile: str | None = None
    """What the command writes to its --pathfile."""
    remark: str = ""
    """For the timeline only."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """For the journal's data."""


class Functions:
    def __init__(self, allocator: Allocator, workspace: Path, dialect: Dialect) -> None:
        self.allocator = allocator
        self.workspace = workspace
        self.storage = Storage(workspace)
        self.dialect = dialect

    def dwstat(self, call: Call) -> Reply:
        if call.subject in DWSTAT_UNSUPPORTED:
            raise UnsupportedError(f"the fake has no {call.subject!r} table")
        return Reply(stdout=dwstat.report(self.allocator, call.subject))

    def pools(self, call: Call) -> Reply:
        name = call.function.removeprefix("show_")
        listing = listings.render(self.allocator, name, self.dialect.listing_dialect)
        return Reply(stdout=listing)

    show_sessions = show_instances = show_configurations = pools

    def job_process(self, call: Call) -> Reply:
        directives = self._directives(call)
        for request in (directives.job_buffer, *directives.creates.values()):
            if request:
                self.allocator.pool(request.pool)
        return Reply()

    def create_persistent(self, call: Call) -> Reply:
        kind = check_choice("type", call.type, BUFFER_TYPES)
        request = replace(self._capacity(call), access=parse_access(call.access), type=kind)
        session = self.open(call.token, call.identity, request, persistent=True)
        made = [("session", session.id)]
        if instance := session.instance:
            made.append(("instance", instance.id))
            made += [("configuration", number) for number in instance.configurations.values()]
        return Reply(stdout="\n".join(f"{what} {number} created" for what, number in made))

    def setup(self, call: Call) -> Reply:
        directives, request = self._directives(call), self._capacity(call)
        if wanted := directives.job_buffer:
            request = replace(request, access=wanted.access, type=wanted.type)
        known = self.allocator.sessions.get(call.token)
        # Nothing says how DataWarp takes a repeat, so a manager that retries is not punished.
        if (
            known
            and not known.persistent
            and (known.identity, known.request) == (call.identity, request)
        ):
            return Reply(remark="already set up")
        self.open(call.token, call.identity, request, persistent=False)
        try:
            self._manage_reservations(call, directives)
        except DataWarpError:
            self.close(call.token)
            raise
        return Reply()

    def data_in(self, call: Call) -> Reply:
        return self._stage(call, inward=True)

    def real_size(self, call: Call) -> Reply:
        if not self.dialect.real_size:
            return Reply(2, stderr="invalid function 'real_size'")
        instance = self.allocator.session(call.token).instance
        size, units = (instance.size, instance.pool.units) if instance else (0, "bytes")
        return Reply(stdout=json.dumps({"token": call.token, "capacity": size, "units": units}))

    def paths(self, call: Call) -> Reply:
        """Needs no session, since some managers ask first. An absent reservation has no path."""
        directives, token = self._directives(call), check_name(call.token)
        dialect = self.dialect.paths_dialect
        if not directives.count and dialect != "ok":
            text = "job_file_valid True" if dialect == "job-file-valid" else ""
            return Reply(1, stdout=text, remark=f'the "{dialect}" dialect')
        own = directives.job_buffer
        names = [job_variable(mode, own.type) for mode in own.access] if own else []
        names += self._reserved(directives)
        variables = {name: str(self.storage.mount_point(token, name)) for name in names}
        text = "".join(f"{name}={path}\n" for name, path in variables.items())
        return Reply(pathfile=text, remark=" ".join(names), details={"variables": variables})

    def pre_run(self, call: Call) -> Reply:
        session = self.allocator.session(call.token)
        nodes = call.nodes()
        buffers = self._buffers(session, self._directives(call))
        self.storage.mount(session.token, self._directories(buffers))
        session.activate([*{space.id: space for space, _ in buffers.values()}.values()], nodes)
        return Reply(stdout=f"dwwlm_pre_run nidlist {nodes}")

    def post_run(self, call: Call) -> Reply:
        session = self.allocator.session(call.token)
        session.deactivate()
        self.storage.unmount(session.token)
        return Reply()

    def data_out(self, call: Call) -> Reply:
        return self._stage(call, inward=False)

    def teardown(self, call: Call) -> Reply:
        self.close(call.token)
        return Reply()

    def open(
        self, token: str, identity: Identity, request: BufferRequest, *, persistent: bool
    ) -> Session:
        session = self.allocator.open(token, identity, request, persistent=persistent)
        if session.instance:
            self.storage.create(session.instance)
        return session

    def close(self, token: str) -> None:
        session = self.allocator.close(token)
        self.storage.unmount(token)
        if session.instance:
            self.storage.destroy(session.instance)

    def _manage_reservations(self, call: Call, directives: Directives) -> None:
        """Slurm's source says that DataWarp has obeyed these lines itself since CLE 6.0UP06."""
        for name in directives.destroys:
            if self.allocator.reservation(name):
                self.close(name)
        for name, space in directives.creates.items():
            self.open(name, call.identity, space, persistent=True)

    def _directives(self, call: Call) -> Directives:
        return parse_directives(call.read(call.job), self.dialect.gb)

    def _capacity(self, call: Call) -> BufferRequest:
        pool, colon, size = call.capacity.rpartition(":")
        if not colon:
            raise DataWarpError(f"invalid capacity {call.capacity[:40]!r}: expected POOL:SIZE")
        amount, units = parse_capacity(size, self.dialect.gb)
        return BufferRequest(amount, pool, units=units)

    def _reserved(self, directives: Directives) -> dict[str, tuple[Instance, str]]:
        return {
            f"DW_PERSISTENT_{mode.upper()}_{name}": (instance, mode)
            for name in directives.uses
            if (instance := self.allocator.reservation(name))
            for mode in instance.configurations
        }

    def _buffers(self, session: Session, directives: Directives) -> dict[str, tuple[Instance, str]]:
        """The instance and access mode behind each of a job's variables."""
        for name in directives.uses:
            if not self.allocator.reservation(name):
                raise DataWarpError(f"persistent instance {name} does not exist")
        buffers = self._reserved(directives)
        if directives.job_buffer:
            if not (own := session.instance):
                raise DataWarpError(f"session {session.id} was set up without space")
            buffers |= {job_variable(mode, own.type): (own, mode) for mode in own.configurations}
        return buffers

    def _directories(self, buffers: dict[str, tuple[Instance, str]]) -> dict[str, Path]:
        return {name: self.storage.directory(*buffer) for name, buffer in buffers.items()}

    def _stage(self, call: Call, *, inward: bool) -> Reply:
        session, directives = self.allocator.session(call.token), self._directives(call)
        if transfers := directives.stage_in if inward else directives.stage_out:
            buffers = self._directories(self._buffers(session, directives))
            stager = Stager(self.workspace, self.storage.root, buffers, inward=inward)
            for transfer in transfers:
                stager.run(transfer)
        return Reply(stdout=STAGED)
