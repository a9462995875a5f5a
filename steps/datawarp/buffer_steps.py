"""What DataWarp holds, and where the data has gone."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from pytest_bdd import parsers, step, then

from mountproof.base.errors import Nonconformance, NotYet
from mountproof.catalog.protocol import State
from mountproof.fakes.datawarp.sizes import format_size, parse_size
from mountproof.run.jobs import ENDED, Job
from mountproof.steps.datawarp.barrier import watch
from mountproof.steps.datawarp.cluster import Cluster, describe
from mountproof.steps.datawarp.history import Session
from mountproof.steps.datawarp.home import Home, read_start
from mountproof.steps.datawarp.protocol import BUFFERS
from mountproof.steps.datawarp.scripts import Scripts


def _must_remain(cluster: Cluster, tokens: set[str], expected: str) -> None:
    """A job's session may outlast the job for a moment. A missing reservation is final."""

    def settled() -> None:
        found = {session["token"] for session in cluster.sessions()}
        if found != tokens:
            raise (NotYet if found > tokens else Nonconformance)(expected, cluster.allocated())

    cluster.context.eventually(settled, cluster.context.patience)


def _reservation(cluster: Cluster, name: str) -> Session:
    for session in cluster.sessions():
        if session["persistent"] and session["token"] == name:
            return session
    raise Nonconformance(f'the reservation "{name}" exists', cluster.allocated())


def _buffer_set_up(cluster: Cluster, job: Job) -> Session:
    """From the journal, because the buffer itself may be gone."""
    calls = cluster.calls_for(job, "setup", "done")
    if not calls:
        raise Nonconformance(f"a buffer for {job}", "none was set up")
    session: Session = calls[-1].data["session"]
    return session


def _must_take(session: Session, size: str, pool: str) -> None:
    if (session["size"], session["pool"]) != (parse_size(size), pool):
        raise Nonconformance(f"{format_size(parse_size(size))} of {pool}", describe(session))


def _holds(session: Session, content: str) -> bool:
    files = Path(session["directory"]).iterdir() if session["directory"] else ()
    return any(read_start(path) == content for path in files)


@step("nothing remains allocated")
def nothing_remains(cluster: Cluster) -> None:
    _must_remain(cluster, set(), "nothing remains allocated")


@then(parsers.parse('the reservation "{name:w}" is all that remains allocated'))
def one_remains(cluster: Cluster, name: str) -> None:
    _must_remain(cluster, {name}, f'only the reservation "{name}" remains')


@then(parsers.parse('the reservation "{name}" has:'))
def reservation_has(cluster: Cluster, home: Home, name: str, datatable: list[list[str]]) -> None:
    """Rows of `size`, `pool`, `access`, `type`, `owner` or `a copy of` a file, and the value."""
    session = _reservation(cluster, name)
    readers: dict[str, Callable[[str], object]] = {
        "size": parse_size,
        "access": lambda modes: modes.split(","),
        "owner": lambda user: cluster.site.uids[user],
    }
    for key, value in datatable:
        if key == "a copy of":
            if not _holds(session, home.contents[value]):
                raise Nonconformance(f'"{name}" holds a copy of "{value}"', "it does not")
        elif session[key] != readers.get(key, str)(value):
            raise Nonconformance(f'"{name}" has the {key} {value}', f"it has {session[key]}")


@then(parsers.parse('the job\'s buffer took {size:S} of "{pool}"'))
def buffer_took(cluster: Cluster, job: Job, size: str, pool: str) -> None:
    _must_take(_buffer_set_up(cluster, job), size, pool)


@then(parsers.parse('the job was rejected, or succeeds with {size:S} of "{pool}"'))
def honoured_or_rejected(cluster: Cluster, job: Job, size: str, pool: str) -> None:
    """A backend without `rejection` may instead hold or end the job before its script."""
    if job.id is None:
        return
    if cluster.has("rejection") or job.must_reach(State.HELD, *ENDED).state is State.SUCCEEDED:
        job.must_succeed()
        buffer_took(cluster, job, size, pool)
    else:
        job.must_not_have_run()


@then(parsers.parse("the job's buffer belonged to {user:w}"))
def buffer_belonged(cluster: Cluster, job: Job, user: str) -> None:
    owner, uid = _buffer_set_up(cluster, job)["owner"], cluster.site.uids[user]
    if owner != uid:
        raise Nonconformance(f"the buffer belongs to {user}, uid {uid}", f"its owner is {owner}")


@then(parsers.re('the job keeps its buffer(?:, with its copy of "(?P<file>.+)")?'))
def keeps_buffer(
    cluster: Cluster, recorder: Scripts, home: Home, job: Job, file: str | None
) -> None:
    """While later jobs run, and for a dwell: no event marks a decision to keep it."""
    own = _buffer_set_up(cluster, job)
    expected = f"{job} keeps its buffer" + f', with its copy of "{file}"' * bool(file)

    def kept() -> None:
        with contextlib.suppress(FileNotFoundError):  # Torn down while we looked.
            exists = any(session["id"] == own["id"] for session in cluster.sessions())
            if exists and (file is None or _holds(own, home.contents[file])):
                return
        raise Nonconformance(expected, cluster.allocated())

    watch(cluster.context, recorder, kept)


@then("the job's buffer was torn down with --hurry")
def was_hurried(cluster: Cluster, job: Job) -> None:
    if not any(call.data["hurry"] for call in cluster.calls_for(job, "teardown", "done")):
        raise Nonconformance(f"a teardown of {job} with --hurry", "it had no such flag")


@then("the job's buffer is no longer mounted")
def buffer_is_unmounted(cluster: Cluster) -> None:
    for session in cluster.sessions():
        if session["mounted"]:
            raise Nonconformance("the buffer is unmounted", f"{describe(session)} is mounted")


@then(parsers.parse('"{copy}" is a copy of "{file}"'))
def is_copy(cluster: Cluster, home: Home, copy: str, file: str) -> None:
    """A job may be reported as ended before its data has left the buffer."""

    def arrived() -> None:
        may_yet_come = any(not session["persistent"] for session in cluster.sessions())
        content = read_start(home.directory / copy)
        if content != home.contents[file]:
            observed = "it does not exist" if content is None else f"it holds {content[:40]!r}"
            unmet = NotYet if may_yet_come else Nonconformance
            raise unmet(f'"{copy}" is a copy of "{file}"', observed)

    cluster.context.eventually(arrived, cluster.context.patience)


@then(parsers.re(r'(?P<user>\w+) (?P<verb>is|is not) shown the reservation "(?P<name>\w+)"'))
def is_shown(cluster: Cluster, user: str, verb: str, name: str) -> None:
    text = cluster.context.call(BUFFERS, user=user).text
    if (name in text) != (verb == "is"):
        raise Nonconformance(f'{user} {verb} shown "{name}"', f"{user} is shown: {text}")
