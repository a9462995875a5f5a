"""Evidence that a script had the storage that its job asked for.

A script that ran says what it found, and where. For a task that the fake could not run, the
evidence is what the service attached and mounted, and what the job binds into its containers.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from mountproof.base.errors import Nonconformance
from mountproof.steps.batch.history import Json, Mount, Run, ServiceJob
from mountproof.steps.batch.order import Wanted


def listed(mounts: Iterable[Mount]) -> str:
    return "; ".join(map(str, mounts)) or "nothing"


def option_words(mount: Mount) -> list[str]:
    """A bucket's options are those of a command line: `-o ro` and `--billing-project=P`."""
    return " ".join(mount.options).replace("=", " ").split()


def made_from(wanted: Wanted, job: ServiceJob) -> list[Mount]:
    """The VM's mounts that can be the wanted storage. There is at least one."""
    mounts, asked = job.mounts or (), (wanted.storage.kind, wanted.source)
    if fitting := [mount for mount in mounts if (mount.kind, mount.source) == asked]:
        return fitting
    ended = "succeeded" if job.outcome == "SUCCEEDED" else "started"
    observed = f"the job {ended} without it, with {listed(mounts)}"
    raise Nonconformance(f"{job.id} has {wanted}", observed)


def as_the_script_saw(wanted: Wanted, job: ServiceJob, run: Run) -> list[Mount]:
    """The same, narrowed to those that this run was led to, and with the access that it had."""
    fitting = made_from(wanted, job)
    if run.notes is not None:
        return [_found_by_script(wanted, job, run.notes, fitting)]
    if bound := [view for mount in fitting for view in _container_views(mount, job.containers)]:
        return bound
    observed = f"no container is given the VM's {listed(fitting)}"
    raise Nonconformance(f"{job.id} has {wanted}", observed)


def path_on_vm(wanted: Wanted, notes: Mapping[str, str]) -> str | None:
    """Where the script was led. None for a path in its container that no bind covers."""
    path = notes.get(f"{wanted.name} path", "")
    words = notes.get("binds", "").split("\t")
    binds = dict(zip(words[::2], words[1::2], strict=False))
    if not binds:
        return path
    if (target := _innermost(path, binds)) is None:
        return None
    return str(binds[target] / PurePosixPath(path).relative_to(target))


def _found_by_script(
    wanted: Wanted, job: ServiceJob, notes: Mapping[str, str], fitting: list[Mount]
) -> Mount:
    path, proof, writable = (
        notes.get(f"{wanted.name} {subject}", "") for subject in ("path", "proof", "writable")
    )
    script, where = f"the script in {job.id}", f"${wanted.storage.variable} is {path!r}"
    if (on_vm := path_on_vm(wanted, notes)) != path:
        where += f" in its container, which is {repr(on_vm) if on_vm else 'not bound'} on the VM"
    mounts = {mount.path: mount for mount in job.mounts or ()}
    mount = mounts.get(_innermost(on_vm or "", mounts) or "")
    if mount is None or mount not in fitting:
        observed = f"{where}; the VM has {listed(fitting)}"
        raise Nonconformance(f"{script} is led to {wanted}", observed)
    if wanted.proof not in (None, proof):
        raise Nonconformance(f"{script} reads the file in {wanted}", f"it read {proof!r}; {where}")
    return replace(mount, read_only=writable != "yes")


def _container_views(mount: Mount, containers: Iterable[Json]) -> Iterator[Mount]:
    for container in containers:
        # Batch binds every volume only into a container that lists none. Options can bind too.
        if not container.get("volumes") or mount.path in container.get("options", ""):
            yield mount
        for bind in container.get("volumes", ()):
            host, *rest = bind.split(":")
            if _is_within(mount.path, host) or _is_within(host, mount.path):
                is_read_only = "ro" in ",".join(rest[1:]).split(",")
                yield replace(mount, read_only=mount.read_only or is_read_only)


def _innermost(path: str, directories: Iterable[str]) -> str | None:
    return max((each for each in directories if _is_within(path, each)), key=len, default=None)


def _is_within(path: str, directory: str) -> bool:
    return PurePosixPath(path).is_relative_to(directory)
