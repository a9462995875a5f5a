"""What a Compute Engine machine type offers and allows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.compute import machine_table as table
from mountproof.fakes.batch.config import BatchConfig

LOCAL_SSD_GB = 375
_CUSTOM = re.compile(r"(?:(\w+)-)?custom-([1-9][0-9]{0,3})-([1-9][0-9]{0,7})(-ext)?")
_SHARED_CUSTOM = re.compile(r"e2-custom-(micro|small|medium)-([1-9][0-9]{3})")
_CUSTOM_STEP_MIB = 256


@dataclass(frozen=True)
class MachineType:
    name: str
    cpus: int
    memory_mib: int
    built_in_ssd_gb: int = 0
    is_shared_core: bool = False

    @staticmethod
    def parse(name: str) -> "MachineType | None":
        """None for a name that Compute Engine does not have."""
        return _predefined().get(name) or _custom(name) or _shared_custom(name)

    @property
    def family(self) -> str:
        return self.name.partition("-")[0].replace("custom", "n1")

    @property
    def can_have_local_ssds(self) -> bool:
        return bool(self.built_in_ssd_gb) or self.family not in table.WITHOUT_LOCAL_SSDS

    def holds(self, needs: Message) -> bool:
        return bool(needs.cpu_milli <= self.cpus * 1000 and needs.memory_mib <= self.memory_mib)

    def takes_disk(self, disk_type: str) -> bool:
        if self.family in table.WITHOUT_HYPERDISK_BALANCED:
            return not disk_type.startswith("hyperdisk-balanced")
        if self.family in table.WITHOUT_PD_STANDARD:
            return disk_type != "pd-standard"
        return not (self.family in table.HYPERDISK_ONLY and disk_type.startswith("pd-"))

    def takes_local_ssds(self, count: int) -> bool:
        if self.built_in_ssd_gb or self.family in table.WITHOUT_LOCAL_SSDS:
            return count * LOCAL_SSD_GB in (0, self.built_in_ssd_gb)
        classes = table.LOCAL_SSD_COUNTS.get(self.family, [])
        allowed = next((counts for most, counts in classes if self.cpus <= most), None)
        return count == 0 or allowed is None or count in allowed

    def takes_gpu(self, gpu_type: str) -> bool:
        return table.GPU_SERIES.get(gpu_type.removesuffix("-vws"), self.family) == self.family


class MachineTypes:
    """Compute Engine's, and those that a world adds."""

    def __init__(self, config: BatchConfig) -> None:
        self._added = {
            name: MachineType(name, **size.model_dump())
            for name, size in config.machine_types.items()
        }

    def get(self, reference: str) -> MachineType | None:
        name = reference.rpartition("/machineTypes/")[2]
        return self._added.get(name) or MachineType.parse(name)

    def any_holds(self, needs: Message) -> bool:
        return any(it.holds(needs) for it in chain(self._added.values(), _predefined().values()))

    def listed(self) -> list[MachineType]:
        return sorted((_predefined() | self._added).values(), key=lambda machine: machine.name)


@cache
def _predefined() -> dict[str, MachineType]:
    return {machine.name: machine for machine in (*_sized(), *_scaled(), *_shared_core())}


def _sized() -> Iterator[MachineType]:
    for series, sizes, classes in table.SIZES:
        for kind, gib in classes.items():
            for cpus in sizes:
                machine = MachineType(f"{series}-{kind}-{cpus}", cpus, round(gib * 1024 * cpus))
                yield machine
                if ssds := table.LSSD_TWINS.get(f"{series}-{kind}", {}).get(cpus):
                    twin = f"{machine.name}-lssd"
                    yield replace(machine, name=twin, built_in_ssd_gb=ssds * LOCAL_SSD_GB)


def _scaled() -> Iterator[MachineType]:
    for pattern, cpus, gib, sizes in table.SCALED:
        for n, ssds in sizes.items():
            yield MachineType(pattern.format(n), n * cpus, n * gib * 1024, ssds * LOCAL_SSD_GB)


def _shared_core() -> Iterator[MachineType]:
    for name, mib in table.SHARED_CORE_MIB.items():
        yield MachineType(name, 2 if name.startswith("e2-") else 1, mib, is_shared_core=True)


def _custom(name: str) -> MachineType | None:
    match = _CUSTOM.fullmatch(name)
    if match is None or (allowed := table.CUSTOM.get(match[1] or "n1")) is None:
        return None
    cpus, mib = int(match[2]), int(match[3])
    gib_each = mib / 1024 / cpus
    fits = allowed.least_gib <= gib_each and (match[4] or gib_each <= allowed.most_gib)
    is_valid = fits and cpus in allowed.cpus and mib % _CUSTOM_STEP_MIB == 0
    return MachineType(name, cpus, mib) if is_valid else None


def _shared_custom(name: str) -> MachineType | None:
    match = _SHARED_CUSTOM.fullmatch(name)
    if match is None or int(match[2]) % _CUSTOM_STEP_MIB:
        return None
    return MachineType(name, 2, int(match[2]), is_shared_core=True)
