"""What a Compute Engine machine type offers and allows, read from its name."""

import re
from dataclasses import dataclass

LOCAL_SSD_GB = 375
DISK_TYPES = re.compile(r"pd-(standard|balanced|ssd|extreme)|hyperdisk-[a-z-]+|local-ssd")
_MIB_PER_CPU = {"highcpu": 1024, "standard": 4096, "highmem": 8192}
_HYPERDISK_ONLY = ("n4", "c4", "c4a", "c4d")
# By family: the most vCPUs of a size class, and the numbers of local SSDs that it takes.
_LOCAL_SSD_COUNTS: dict[str, list[tuple[int, tuple[int, ...]]]] = {
    "e2": [(32, ())],
    "c2": [(8, (1, 2, 4, 8)), (16, (2, 4, 8)), (30, (4, 8)), (60, (8,))],
    "n2": [
        (10, (1, 2, 4, 8, 16, 24)),
        (20, (2, 4, 8, 16, 24)),
        (40, (4, 8, 16, 24)),
        (80, (8, 16, 24)),
        (128, (16, 24)),
    ],
}


@dataclass(frozen=True)
class MachineType:
    family: str
    cpus: int
    memory_mib: int

    @classmethod
    def parse(cls, name: str) -> "MachineType | None":
        """None for a name that does not give its size, such as `e2-micro`."""
        if custom := re.fullmatch(r"(?:(\w+)-)?custom-(\d{1,4})-(\d{1,8})(?:-ext)?", name):
            return cls(custom[1] or "n1", int(custom[2]), int(custom[3]))
        if sized := re.fullmatch(r"(\w+)-(highcpu|standard|highmem)-(\d{1,4})(?:-lssd)?", name):
            return cls(sized[1], int(sized[3]), int(sized[3]) * _MIB_PER_CPU[sized[2]])
        return None

    def takes_disk(self, disk_type: str) -> bool:
        if self.family in ("c3", "c3d"):
            return disk_type != "pd-standard"
        return not (self.family in _HYPERDISK_ONLY and disk_type.startswith("pd-"))

    def takes_local_ssds(self, count: int) -> bool:
        classes = _LOCAL_SSD_COUNTS.get(self.family, [])
        allowed = next((counts for most, counts in classes if self.cpus <= most), None)
        return count == 0 or allowed is None or count in allowed
