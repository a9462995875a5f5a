"""Compute Engine's predefined machine types, custom ranges, local SSDs and GPUs, as of 2026."""

from collections.abc import Collection
from typing import NamedTuple

_N1 = (2, 4, 8, 16, 32, 64, 96)
_N2 = (2, 4, 8, 16, 32, 48, 64, 80, 96)
_C3 = (4, 8, 22, 44, 88, 176)
_C3D = (4, 8, 16, 30, 60, 90, 180, 360)
_C4 = (2, 4, 8, 16, 24, 32, 48, 96, 144, 192, 288)
_ARM = (1, 2, 4, 8, 16, 32, 48, 64)

# A series, its numbers of vCPUs, and the GiB of memory for each vCPU by class.
SIZES: list[tuple[str, tuple[int, ...], dict[str, float]]] = [
    ("e2", (2, 4, 8, 16), {"highcpu": 1, "standard": 4, "highmem": 8}),
    ("e2", (32,), {"highcpu": 1, "standard": 4}),
    ("n1", (1,), {"standard": 3.75}),
    ("n1", _N1, {"highcpu": 0.9, "standard": 3.75, "highmem": 6.5}),
    ("n2", _N2, {"highcpu": 1, "standard": 4, "highmem": 8}),
    ("n2", (128,), {"standard": 4, "highmem": 6.75}),
    ("n2d", _N2, {"highcpu": 1, "standard": 4, "highmem": 8}),
    ("n2d", (128, 224), {"highcpu": 1, "standard": 4}),
    ("n4", _N2[:-1], {"highcpu": 2, "standard": 4, "highmem": 8}),
    ("n4a", _ARM, {"highcpu": 2, "standard": 4, "highmem": 8}),
    ("n4d", _N2, {"highcpu": 2, "standard": 4, "highmem": 8}),
    ("t2a", _ARM[:-1], {"standard": 4}),
    ("t2d", (*_ARM[:-1], 60), {"standard": 4}),
    ("c2", (4, 8, 16, 30, 60), {"standard": 4}),
    ("c2d", (2, 4, 8, 16, 32, 56, 112), {"highcpu": 2, "standard": 4, "highmem": 8}),
    ("c3", _C3, {"highcpu": 2, "standard": 4, "highmem": 8}),
    ("c3d", _C3D, {"standard": 4, "highmem": 8}),
    ("c3d", _C3D[:3], {"highcpu": 2}),
    ("c3d", _C3D[3:], {"highcpu": 59 / 30}),
    ("c4", (2,), {"highcpu": 2, "standard": 3.5, "highmem": 7.5}),
    ("c4", _C4[1:], {"highcpu": 2, "standard": 3.75, "highmem": 7.75}),
    ("c4a", (*_ARM, 72), {"highcpu": 2, "standard": 4, "highmem": 8}),
    ("c4d", (2,), {"highcpu": 1.5, "standard": 3.5, "highmem": 7.5}),
    ("c4d", (4,), {"highcpu": 1.75, "standard": 3.75, "highmem": 7.75}),
    ("c4d", (*_ARM[3:], 96, 192, 384), {"highcpu": 1.875, "standard": 3.875, "highmem": 7.875}),
    ("c4n", (2,), {"highcpu": 2, "standard": 3.5, "highmem": 7.5}),
    ("c4n", (4, 8, 16, 24, 48, 96, 192), {"highcpu": 2, "standard": 3.75, "highmem": 7.75}),
    ("h4d", (192,), {"standard": 3.75, "highmem": 7.75}),
    ("h3", (88,), {"standard": 4}),
    ("m1", (40, 80, 160), {"ultramem": 961 / 40}),
    ("m1", (96,), {"megamem": 1433.6 / 96}),
    ("m2", (208, 416), {"ultramem": 5888 / 208}),
    ("m2", (416,), {"megamem": 5888 / 416, "hypermem": 8832 / 416}),
    ("m3", (32, 64, 128), {"ultramem": 30.5}),
    ("m3", (64, 128), {"megamem": 15.25}),
    ("m4", (16, 32, 64), {"hypermem": 15.5}),
    ("m4", (28, 56, 112, 224), {"megamem": 372 / 28}),
    ("m4", (56, 112, 224), {"ultramem": 744 / 28}),
    ("g2", (4, 8, 12, 16, 24, 32, 48, 96), {"standard": 4}),
    ("g4", (12, 24, 48, 96, 192, 384), {"standard": 3.75}),
]
# Each has 2 vCPUs in the E2 series, and otherwise 1.
SHARED_CORE_MIB = {
    "e2-micro": 1024,
    "e2-small": 2048,
    "e2-medium": 4096,
    "f1-micro": 614,
    "g1-small": 1740,
}

_C3D_SSDS = dict(zip(_C3D[1:], (1, 1, 2, 4, 8, 16, 32), strict=True))
_C4_SSDS = dict(zip(_C4[1:], (1, 1, 2, 4, 5, 8, 16, 24, 32, 48), strict=True))
_C4A_SSDS = {4: 1, 8: 2, 16: 4, 32: 6, 48: 10, 64: 14, 72: 16}
_C4D_SSDS = {8: 1, 16: 1, 32: 2, 48: 4, 64: 6, 96: 8, 192: 16, 384: 32}
# The types that have a twin ending in `-lssd`: its built-in SSDs by vCPUs. Here and below,
# SSDs are counted in units of 375 GB.
LSSD_TWINS = {
    "h4d-highmem": {192: 10},
    "c3-standard": dict(zip(_C3, (1, 2, 4, 8, 16, 32), strict=True)),
    **dict.fromkeys(("c3d-standard", "c3d-highmem"), _C3D_SSDS),
    **dict.fromkeys(("c4-standard", "c4-highmem"), _C4_SSDS),
    **dict.fromkeys(("c4a-standard", "c4a-highmem"), _C4A_SSDS),
    **dict.fromkeys(("c4d-standard", "c4d-highmem"), _C4D_SSDS),
}
# A name's pattern, the vCPUs and GiB for each unit of its number, and built-in SSDs by number.
SCALED: list[tuple[str, int, int, dict[int, int]]] = [
    ("a2-highgpu-{}g", 12, 85, dict.fromkeys((1, 2, 4, 8), 0)),
    ("a2-megagpu-{}g", 6, 85, {16: 0}),
    ("a2-ultragpu-{}g", 12, 170, {1: 1, 2: 2, 4: 4, 8: 8}),
    ("a3-highgpu-{}g", 26, 234, {1: 2, 2: 4, 4: 8, 8: 16}),
    ("a3-edgegpu-{}g", 26, 234, {8: 16}),
    ("a3-megagpu-{}g", 26, 234, {8: 16}),
    ("a3-ultragpu-{}g", 28, 369, {8: 32}),
    ("a4-highgpu-{}g", 28, 496, {8: 32}),
    ("z3-highmem-{}", 1, 8, {88: 96, 176: 96}),
    ("z3-highmem-{}-standardlssd", 1, 8, {14: 8, 22: 16, 44: 24, 88: 48, 176: 96}),
    ("z3-highmem-{}-highlssd", 1, 8, {8: 8, 16: 16, 22: 24, 32: 32, 44: 48, 88: 96}),
]


class CustomRange(NamedTuple):
    cpus: Collection[int]
    least_gib: float
    most_gib: float
    """Both are for each vCPU. A name that ends in `-ext` may have more."""


CUSTOM = {
    "e2": CustomRange(range(2, 33, 2), 0.5, 8),
    "n1": CustomRange((1, *range(2, 97, 2)), 0.9, 6.5),
    "n2": CustomRange((*range(2, 32, 2), *range(32, 129, 4)), 0.5, 8),
    "n2d": CustomRange((2, 4, 8, *range(16, 97, 16)), 0.5, 8),
    "n4": CustomRange(range(2, 81, 2), 2, 8),
    "n4a": CustomRange(range(1, 65), 2, 8),
    "n4d": CustomRange((2, 4, 8, *range(16, 97, 16)), 0.5, 8),
    "g2": CustomRange((4, 8, 12, 16, 24, 32, 48, 96), 4, 4.5),
}

_UP_TO_8, _UP_TO_24 = (1, 2, 4, 8), (1, 2, 4, 8, 16, 24)
# By series: the most vCPUs of a size class, and the numbers of local SSDs that may be added.
LOCAL_SSD_COUNTS: dict[str, list[tuple[int, tuple[int, ...]]]] = {
    "n1": [(96, (*range(1, 9), 16, 24))],
    "n2": [(most, _UP_TO_24[n:]) for n, most in enumerate((10, 20, 40, 80, 128))],
    "n2d": [(most, _UP_TO_24[n:]) for n, most in enumerate((16, 48, 80, 224))],
    "c2": [(most, _UP_TO_8[n:]) for n, most in enumerate((8, 16, 30, 60))],
    "c2d": [(most, _UP_TO_8[n:]) for n, most in enumerate((16, 32, 56, 112))],
    "a2": [(most, _UP_TO_8[n:]) for n, most in enumerate((12, 24, 48, 96))],
    "g2": [(16, (1,)), (24, (2,)), (32, (1,)), (48, (4,)), (96, (8,))],
    "m1": [(80, ()), (96, tuple(range(1, 9))), (160, ())],
    "m3": [(64, (4, 8)), (128, (8,))],
}
WITHOUT_LOCAL_SSDS = (
    *("e2", "f1", "g1", "t2a", "t2d", "n4", "n4a", "n4d", "h3", "m2", "m4"),
    *("c3", "c3d", "c4", "c4a", "c4d", "c4n", "h4d"),
)
WITHOUT_PD_STANDARD = ("c3", "c3d", "h3", "m3", "z3", "a3", "g2")
WITHOUT_HYPERDISK_BALANCED = ("e2", "f1", "g1", "n1", "n2", "n2d", "c2", "c2d", "t2a", "t2d")
HYPERDISK_ONLY = ("n4", "n4a", "n4d", "c4", "c4a", "c4d", "c4n", "h4d", "m4", "a4", "g4")
DISK_TYPES = (
    *("pd-standard", "pd-balanced", "pd-ssd", "pd-extreme", "local-ssd"),
    *("hyperdisk-balanced", "hyperdisk-balanced-high-availability"),
    *("hyperdisk-extreme", "hyperdisk-ml", "hyperdisk-throughput"),
)
GPU_SERIES = {
    **{f"nvidia-tesla-{model}": "n1" for model in ("t4", "p4", "p100", "v100")},
    **dict.fromkeys(("nvidia-tesla-a100", "nvidia-a100-80gb"), "a2"),
    **dict.fromkeys(("nvidia-h100-80gb", "nvidia-h100-mega-80gb", "nvidia-h200-141gb"), "a3"),
    "nvidia-b200": "a4",
    "nvidia-gb200": "a4x",
    "nvidia-l4": "g2",
    "nvidia-rtx-pro-6000": "g4",
}
# For one VM. The other models come with their machine type.
GPU_COUNTS = {
    **{f"nvidia-tesla-{model}": (1, 2, 4) for model in ("t4", "p4", "p100")},
    "nvidia-tesla-v100": (1, 2, 4, 8),
}
