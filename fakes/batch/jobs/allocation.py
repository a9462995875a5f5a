"""Checks a new job against what Compute Engine has: its template, machine type and disks."""

from dataclasses import dataclass

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.api.names import zones_in
from mountproof.fakes.batch.compute.machine_table import DISK_TYPES, GPU_COUNTS, GPU_SERIES
from mountproof.fakes.batch.compute.machine_types import MachineTypes
from mountproof.fakes.batch.compute.sources import Sources
from mountproof.fakes.batch.compute.templates import Templates, as_policy
from mountproof.fakes.batch.jobs.records import instance_policy
from mountproof.fakes.batch.jobs.validation import require


@dataclass
class Allocation:
    sources: Sources
    templates: Templates
    machine_types: MachineTypes

    def policy(self, job: Message) -> Message:
        """The job's own, or the one that its template amounts to."""
        instances = job.allocation_policy.instances
        if not instances or not instances[0].instance_template:
            return instance_policy(job)
        url = self.templates.url(instances[0].instance_template)
        is_ours = url.startswith(self.templates.names.global_url("instanceTemplates", ""))
        require(is_ours, "instance_template", f"'{url}' is not a global template of this project.")
        require(url in self.templates.by_url, "instance_template", f"'{url}' was not found.")
        template, email = self.templates.by_url[url], job.allocation_policy.service_account.email
        agree = not email or template.service_account in (None, email)
        require(agree, "service_account", f"{email} is not the template's service account.")
        return as_policy(template)

    def service_account(self, job: Message) -> str | None:
        """That of the job's template."""
        urls = [self.templates.url(it.instance_template) for it in job.allocation_policy.instances]
        template = self.templates.by_url.get(urls[0]) if urls else None
        return template.service_account if template else None

    def check_machine(self, policy: Message, needs: Message) -> None:
        asked = f"cpu_milli:{needs.cpu_milli} memory_mib:{needs.memory_mib}"
        if not (name := policy.machine_type):
            fits = self.machine_types.any_holds(needs)
            require(fits, "compute_resource", f"No machine type can satisfy {asked}")
            return
        machine = self.machine_types.get(name)
        require(machine, "machine_type", f'machine_type "{name}" was not found.')
        assert machine is not None
        reason = f'machine_type "{name}" cannot satisfy compute_resource {asked}'
        require(machine.holds(needs), "machine_type", reason)
        has_ssds = any(each.new_disk.type_ == "local-ssd" for each in policy.disks)
        reason = f'machine_type "{name}" cannot have local SSDs.'
        require(not has_ssds or machine.can_have_local_ssds, "machine_type", reason)

    def check_types(self, policy: Message) -> None:
        for disk in (policy.boot_disk, *(each.new_disk for each in policy.disks)):
            name = disk.type_.rpartition("/diskTypes/")[2]
            require(not disk.type_ or name in DISK_TYPES, "type", f"No disk type is {name!r}.")
        for gpu in policy.accelerators:
            model = gpu.type_.removesuffix("-vws")
            require(model in GPU_SERIES, "accelerators", f"No accelerator type is {gpu.type_!r}.")
            counts = GPU_COUNTS.get(model, (1, 2, 4, 8, 16))
            reason = f"The count of {gpu.type_} must be one of {', '.join(map(str, counts))}."
            require(gpu.count in counts, "accelerators", reason)

    def zone(self, job: Message, policy: Message, region: str) -> str:
        """Where its VMs go. Every place that a job allows must hold all its existing disks."""
        places = job.allocation_policy.location.allowed_locations
        named = [place.removeprefix("zones/") for place in places if place.startswith("zones/")]
        urls = [self.sources.disk_url(it.existing_disk) for it in policy.disks if it.existing_disk]
        common: list[str] | None = named or None
        for url in urls:
            if homes := self.sources.disk_zones(url):
                is_confined = set(named) <= set(homes) if named else f"/regions/{region}/" in url
                common = [zone for zone in common or homes if zone in homes]
                where = " or ".join(f"zones/{zone}" for zone in homes)
                reason = f"The disk '{url}' needs a job that is confined to {where}."
                require(is_confined and common, "allowed_locations", reason)
        return (common or zones_in(region))[0]
