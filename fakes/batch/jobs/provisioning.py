"""Makes and deletes a job's VMs."""

import secrets
from dataclasses import dataclass

from mountproof.fakes.batch.compute.errors import ProvisioningError
from mountproof.fakes.batch.compute.machine_types import DISK_TYPES, LOCAL_SSD_GB, MachineType
from mountproof.fakes.batch.jobs.records import JobRecord
from mountproof.fakes.batch.vm.disks import Disks
from mountproof.fakes.batch.vm.mounts import Mounter
from mountproof.fakes.batch.vm.records import Disk, Machines, Vm
from mountproof.fakes.core.journal import Journal


@dataclass
class Provisioning:
    disks: Disks
    mounter: Mounter
    machines: Machines | None
    journal: Journal

    def create_vm(self, record: JobRecord) -> Vm:
        vm = Vm(10**18 + secrets.randbelow(8 * 10**18), record.zone)
        disks = [self.disks.new_disk(vm.zone, attached) for attached in record.policy.disks]
        self.check_machine(record, disks)
        for number, disk in enumerate(disks, start=1):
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
        machine, needs = MachineType.parse(record.policy.machine_type), record.spec.compute_resource
        if machine is None:
            return 1
        by_cpu = machine.cpus * 1000 // max(needs.cpu_milli, 1)
        return int(max(1, min(by_cpu, machine.memory_mib // max(needs.memory_mib, 1))))

    def check_machine(self, record: JobRecord, disks: list[Disk]) -> None:
        if any(each.instance_template for each in record.job.allocation_policy.instances):
            self.journal.record_gap("instanceTemplate")
            raise ProvisioningError("RESOURCE_NOT_FOUND", "this fake has no instance templates")
        disk_types = [record.policy.boot_disk.type_, *(disk.type for disk in disks)]
        for disk_type in filter(None, disk_types):
            if not DISK_TYPES.fullmatch(disk_type.rpartition("/diskTypes/")[2]):
                raise ProvisioningError("INVALID_FIELD_VALUE", f"No disk type is {disk_type!r}.")
        name = record.policy.machine_type
        if (machine := MachineType.parse(name)) is None:
            return
        for disk_type in disk_types:
            if not machine.takes_disk(disk_type):
                clash = f"[{disk_type}, {name}] features are not compatible for creating instance."
                raise ProvisioningError("INVALID_FIELD_VALUE", clash)
        ssds = sum(disk.size_gb // LOCAL_SSD_GB for disk in disks if disk.kind == "local-ssd")
        if not machine.takes_local_ssds(ssds):
            raise ProvisioningError("BAD_REQUEST", f"{name} cannot have {ssds} local SSDs.")
