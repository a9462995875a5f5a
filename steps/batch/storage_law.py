"""The law that storage is of the kind, type, size, access and options that were asked for."""

import math
from collections.abc import Iterator
from itertools import pairwise

from mountproof.base.errors import Nonconformance
from mountproof.fakes.batch.compute.machine_types import LOCAL_SSD_GB, MachineType
from mountproof.steps.batch.history import History, Mount, Run, ServiceJob
from mountproof.steps.batch.mounts import (
    as_the_script_saw,
    listed,
    made_from,
    option_words,
    path_on_vm,
)
from mountproof.steps.batch.order import Wanted
from mountproof.steps.batch.protocol import Kind, Storage

LARGEST_DEFAULT_GB = 500
"""Compute Engine's. A backend may have a floor of its own, and add room for its own files."""
HEADROOM = 1.25
LOCAL_SSD_COUNTS = (1, 2, 4, 8, 16, 24)


def storage_is_as_asked(history: History) -> None:
    for submission, job in history.sent:
        wanted = submission.order.wanted
        for each in wanted if job.mounts is not None else ():
            _check(each, job, made_from(each, job), with_access=False)
        for run in job.runs:
            # A script that was stopped may not have got as far as its storage.
            if run.notes is None or all(f"{each.name} writable" in run.notes for each in wanted):
                for each in wanted:
                    _check(each, job, as_the_script_saw(each, job, run), with_access=True)
                _check_apart(wanted, job, run)


def _check(wanted: Wanted, job: ServiceJob, mounts: list[Mount], with_access: bool) -> None:
    """Access is judged as the script had it, since a container's bind can take it away."""
    storage, found = wanted.storage, []
    for mount in mounts:
        unmet = [*_unmet_by_disk(storage, job, mount), *_unmet_by_options(storage, mount)]
        if with_access and _read_only(storage) not in (None, mount.read_only):
            unmet.append("read-only" if storage.read_only else "to write to")
        found.append(unmet)
    if all(found):
        raise Nonconformance(f"{job.id} has {wanted} {min(found, key=len)[0]}", listed(mounts))


def _read_only(storage: Storage) -> bool | None:
    """A blank disk that cannot be written is of no use, so there "either" does not do."""
    is_blank = storage.kind in (Kind.BLANK, Kind.LOCAL_SSD)
    return bool(storage.read_only) if is_blank else storage.read_only


def _unmet_by_disk(storage: Storage, job: ServiceJob, mount: Mount) -> Iterator[str]:
    if storage.type not in (None, mount.type):
        yield f"as {storage.type}"
    # The service gives a disk from an image or a snapshot its source's size, whatever is sent.
    if storage.size_gb and not storage.source:
        if mount.size_gb < storage.size_gb:
            yield f"with {storage.size_gb} GB or more"
        if mount.size_gb > (most := _most_gb(storage.kind, storage.size_gb, job.machine_type)):
            yield f"with {storage.size_gb} GB, or at most {most}"


def _most_gb(kind: Kind, size_gb: int, machine_type: str) -> int:
    if kind is Kind.BLANK:
        return max(math.ceil(size_gb * HEADROOM), LARGEST_DEFAULT_GB)
    machine = MachineType.parse(machine_type)
    counts = [n for n in LOCAL_SSD_COUNTS if machine is None or machine.takes_local_ssds(n)]
    return min((n * LOCAL_SSD_GB for n in counts if n * LOCAL_SSD_GB >= size_gb), default=size_gb)


def _unmet_by_options(storage: Storage, mount: Mount) -> Iterator[str]:
    words = option_words(mount)
    for option in storage.mount_options:
        if option not in words:
            yield f"with {option}"
    # The first keeps programs from starting, and the second can hide a snapshot's newest files.
    for option in ("noexec", "noload") if storage.kind is Kind.SNAPSHOT else ("noexec",):
        if option in words and option not in storage.mount_options:
            yield f"without {option}"
    payer = next((value for word, value in pairwise(words) if "billing-project" in word), None)
    if payer != storage.billing_project:
        yield f"with {storage.billing_project or 'no project'} as its billing project"


def _check_apart(wanted: list[Wanted], job: ServiceJob, run: Run) -> None:
    if run.notes is not None:
        paths = [path_on_vm(each, run.notes) or "" for each in wanted]
        if len(set(paths)) < len(paths):
            expected = f"the script in {job.id} finds each storage in a place of its own"
            raise Nonconformance(expected, f"on the VM they are {', '.join(paths)}")
