"""Makes and deletes a job's VMs."""

import secrets
from dataclasses import dataclass

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.compute.errors import ProvisioningError
from mountproof.fakes.batch.compute.machine_types import LOCAL_SSD_GB, MachineTypes
from mountproof.fakes.batch.config import Content
from mountproof.fakes.batch.jobs.records import JobRecord
from mountproof.fakes.batch.vm.disks import Disks
from mountproof.fakes.batch.vm.mounts import Mounter
from mountproof.fakes.batch.vm.records import Disk, Machines, Vm
from mountproof.fakes.core.journal import Journal

UNNAMED_SSD = "local-nvme-ssd-0"
_UNFORMATTED = Content(formatted=False)


@dataclass
class Provisioning:
    machine_types: MachineTypes
    disks: Disks
    mounter: Mounter
    machines: Machines | None
    journal: Journal

    def create_vm(self, record: JobRecord) -> Vm:
        vm = Vm(10**18 + secrets.randbelow(8 * 10**18), record.zone)
        disks = [self.disks.new_disk(vm.zone, attached) for attached in record.policy.disks]
        self._check_boot_disk(record.policy.boot_disk)
        self._check_machine(record.policy, disks)
        for number, disk in enumerate(self._with_built_in_ssds(record.policy, disks), start=1):
            disk.device_name = disk.device_name or f"persistent-disk-{number}"
            vm.disks[disk.device_name] = disk
            self.journal.record(
                "disk",
                f"{disk.device_name}: {disk.size_gb} GB, {disk.kind} {disk.source}".rstrip(),
                job=record.id,
                device_name=disk.device_name,
                kind=disk.kind,
                source=disk.source,
            )
        self.mounter.mount_volumes(vm, record.id, record.spec, record.policy)
        record.vms.append(vm)
        return vm

    def delete_vm(self, vm: Vm) -> None:
        if self.machines and not vm.deleted:
            self.machines.delete(vm)
        vm.deleted = True

    def tasks_per_vm(self, record: JobRecord) -> int:
        if record.group.task_count_per_node:
            return int(record.group.task_count_per_node)
        if (machine := self.machine_types.get(record.policy.machine_type)) is None:
            return 1
        needs = record.spec.compute_resource
        by_cpu = machine.cpus * 1000 // max(needs.cpu_milli, 1)
        return int(max(1, min(by_cpu, machine.memory_mib // max(needs.memory_mib, 1))))

    def _with_built_in_ssds(self, policy: Message, disks: list[Disk]) -> list[Disk]:
        """A job names them by asking for just as much. Otherwise they are there, unformatted."""
        machine = self.machine_types.get(policy.machine_type)
        if machine is None or not machine.built_in_ssd_gb:
            return disks
        named = [disk for disk in disks if disk.kind == "local-ssd"]
        raw = Disk(UNNAMED_SSD, "local-ssd", "", "local-ssd", machine.built_in_ssd_gb, _UNFORMATTED)
        for disk in named or [raw]:
            disk.is_built_in = True
        return disks if named else [*disks, raw]

    def _check_boot_disk(self, boot_disk: Message) -> None:
        sources = self.disks.sources
        image = sources.by_url.get(sources.image_url(boot_disk.image))
        if image and 0 < boot_disk.size_gb < image.size_gb:
            reason = (
                f"Requested disk size cannot be smaller than the image size ({image.size_gb} GB)"
            )
            raise ProvisioningError("INVALID_FIELD_VALUE", reason)

    def _check_machine(self, policy: Message, disks: list[Disk]) -> None:
        asked = [policy.boot_disk.type_, *(disk.type for disk in disks)]
        disk_types = [each.rpartition("/diskTypes/")[2] for each in asked if each]
        if (machine := self.machine_types.get(policy.machine_type)) is None:
            return
        clashes = [each for each in disk_types if not machine.takes_disk(each)]
        clashes += [gpu.type_ for gpu in policy.accelerators if not machine.takes_gpu(gpu.type_)]
        if clashes:
            pair = f"[{clashes[0]}, {machine.name}]"
            reason = f"{pair} features are not compatible for creating instance."
            raise ProvisioningError("INVALID_FIELD_VALUE", reason)
        ssds = sum(disk.size_gb // LOCAL_SSD_GB for disk in disks if disk.kind == "local-ssd")
        if not machine.takes_local_ssds(ssds):
            raise ProvisioningError("BAD_REQUEST", f"{machine.name} cannot have {ssds} local SSDs.")
