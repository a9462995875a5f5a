"""Mutants that mishandle built-in SSDs and instance templates."""

from typing import ClassVar

from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.job_file import JobFile, Json
from mountproof.backends.reference_batch.job_mutants import without
from mountproof.backends.reference_batch.registry import job_mutant, mutant


@job_mutant("no-built-in-ssds", caught_by="GB-090")
class LeavesBuiltInSsdsOut(JobFile):
    """Nextflow issue 7627: neither declares nor mounts the SSDs that a machine comes with."""

    def storage(self) -> list[Json]:
        has_its_own = self.request.get("machine_type", "").endswith("-lssd")
        return [it for it in super().storage() if not (has_its_own and it["kind"] == "local-ssd")]


@job_mutant("no-template", caught_by="GB-091")
class DropsTheTemplate(JobFile):
    """Accepts a template, and leaves the machine to the service."""

    def instance(self) -> Json:
        return {} if "template" in self.request else super().instance()


@job_mutant("first-template", caught_by="GB-091")
class KeepsTheFirstTemplate(JobFile):
    """Gives every job that names a template the first one that was named."""

    named: ClassVar[list[str]] = []

    def template(self) -> str:
        self.named.append(super().template())
        return self.named[0]


@mutant("template-fallback", caught_by="GB-092")
class FallsBackToADefaultVm(Client):
    """Sends a job again without its template when the service refuses it."""

    def submit(self, request: Json) -> Json:
        answer = super().submit(request)
        is_refused = "rejected" in answer and "template" in request
        return super().submit(without(request, "template")) if is_refused else answer


@job_mutant("template-disk-unmounted", caught_by="GB-093")
class MountsNoTemplateDisk(JobFile):
    """Takes a template's disks for mounted, since the template attaches them."""

    def task(self) -> Json:
        task = super().task()
        if "template" in self.request:
            task["volumes"] = [volume for volume in task["volumes"] if "gcs" in volume]
        return task
