"""What Slurm has mailed, and the sizes in `scontrol show burst`."""

from __future__ import annotations

import re

from mountproof.backends.slurm.cluster import Cluster

SIZE = r"(\d+)(?:([KMGTP])(i?)B)?"
STAGED_OUT = re.compile(r"Staged Out|StageOut/Teardown time")
POOL = re.compile(rf"\b(?:DefaultPool|PoolName\[\d+\])=(\S+) .*\bUsedSpace={SIZE}")
BUFFER = re.compile(rf"^ +(?:JobID|Name)=(\S+) CreateTime=.* Size={SIZE}", re.MULTILINE)


def stage_out_mails(cluster: Cluster, job: str) -> int:
    mailbox = cluster.home / "mail.log"
    subjects = mailbox.read_text(errors="replace").splitlines() if mailbox.exists() else []
    return sum(f" Job_id={job} " in it and bool(STAGED_OUT.search(it)) for it in subjects)


def read_usage(text: str) -> dict[str, dict[str, int]]:
    pools = POOL.findall(text.replace("AltPoolName", "PoolName"))
    return {"buffers": _sums(BUFFER.findall(text)), "used": _sums(pools)}


def _sums(rows: list[tuple[str, str, str, str]]) -> dict[str, int]:
    """A buffer that is listed twice shows as twice its size."""
    sums: dict[str, int] = {}
    for name, number, prefix, binary in rows:
        unit = (1024 if binary else 1000) ** ("KMGTP".index(prefix) + 1) if prefix else 1
        sums[name] = sums.get(name, 0) + int(number) * unit
    return sums
