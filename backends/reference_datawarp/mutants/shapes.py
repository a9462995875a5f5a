"""Defects that only arrays, components, options and larger jobs show."""

from __future__ import annotations

from pathlib import Path

from mountproof.backends.reference_datawarp.job import Job
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.backends.reference_datawarp.mutants.registry import mutant
from mountproof.backends.reference_datawarp.request import Space
from mountproof.backends.reference_datawarp.shapes import Shaper


@mutant("one-buffer-for-an-array", caught_by="DW-120")
class OneBufferForAnArray(Lifecycle):
    """Gives DataWarp the array's id as the token of every task."""

    def call(self, job: Job, function: str, *arguments: object) -> str:
        names = ("--token", job.siblings[0].id, "--job", job.script)
        return self.datawarp.call(job, function, *names, *arguments)


@mutant("cancels-every-task", caught_by="DW-121")
class CancelsEveryTask(Lifecycle):
    """Takes an order for one task as meant for its array."""

    def reached_by_order(self, job: Job) -> list[Job]:
        return job.siblings


@mutant("no-placeholders", caught_by="DW-122")
class NoPlaceholders(Shaper):
    """Shows DataWarp the directives as they were written."""

    def fill_in(self, script: str, values: dict[str, str]) -> str:
        return script


@mutant("first-component-only", caught_by="DW-123")
class FirstComponentOnly(Shaper):
    """Slurm before 17.11: reads the directives of a job's first component alone."""

    def component(self, directives: str) -> str:
        return super().component("")


@mutant("option-drops-access", caught_by="DW-124")
class OptionDropsAccess(Shaper):
    """Slurm before commit 43bd77e43e: ignores `access_mode` outside a script."""

    def with_buffer(self, script: str, options: dict[str, str]) -> str:
        kept = {key: value for key, value in options.items() if key != "access_mode"}
        return super().with_buffer(script, kept)


@mutant("nodes-as-bytes", caught_by="DW-125")
class NodesAsBytes(Lifecycle):
    """Drops the N of a capacity in nodes."""

    def capacity(self, space: Space) -> str:
        return f"{space.pool}:{space.size}"


@mutant("mounts-on-first-node", caught_by="DW-126")
class MountsOnFirstNode(Lifecycle):
    """Names only the node that runs the script."""

    def node_file(self, job: Job) -> Path:
        job.nodes = job.nodes[:1]
        return super().node_file(job)
