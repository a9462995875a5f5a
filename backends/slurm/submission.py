"""The options and script with which a user would submit each shape of job."""

from __future__ import annotations

import os
import pwd
from pathlib import Path
from typing import Any, Mapping, Sequence

from mountproof.backends.slurm.cluster import Cluster

LOOK_SECONDS = 0.1


def options_for(shape: Mapping[str, Any], directive: str | None) -> list[str]:
    """`directive` is the Lua plugin's, which takes no shorter form in --bb."""
    options = []
    if "tasks" in shape:
        options.append(f"--array=0-{shape['tasks'] - 1}")
    if "nodes" in shape:
        options.append(f"--nodes={shape['nodes']}")
    if shape.get("mail"):
        options.append("--mail-type=ALL")
    if "buffer" in shape:
        words = " ".join(f"{key}={value}" for key, value in shape["buffer"].items())
        options.append(f"--bb=#{directive} jobdw {words}" if directive else f"--bb={words}")
    return options


def with_components(script: str, components: Sequence[str]) -> str:
    lines = script.split("\n")
    end = next((at for at, line in enumerate(lines) if line[:1] not in "#"), len(lines))
    further = [f"#SBATCH hetjob\n#SBATCH --ntasks=1\n{it}" for it in components]
    return "\n".join([*lines[:end], *further, *lines[end:]])


def part_names(job: str, shape: Mapping[str, Any]) -> list[str]:
    if "tasks" in shape:
        return [f"{job}_{number}" for number in range(shape["tasks"])]
    return [job, *(f"{job}+{at}" for at, _ in enumerate(shape.get("components", ()), 1))]


def submit_batch(
    cluster: Cluster, script: Path, options: Sequence[str], user: pwd.struct_passwd
) -> dict[str, str]:
    arguments = ["--parsable", "--output=output/job-%j.log", *options, str(script)]
    reply = cluster.run("sbatch", *arguments, user=user)
    if reply.ok:
        return {"job": reply.output.strip()}
    # A controller that has stopped answering did not reject anything.
    cluster.check_controller_answers()
    return {"rejected": reply.errors.strip()}


def submit_interactive(
    cluster: Cluster, script: Path, options: Sequence[str], user: pwd.struct_passwd
) -> dict[str, str]:
    name = os.urandom(8).hex()
    arguments = [f"--job-name={name}", *options, "/bin/sh", str(script)]
    client = cluster.start_client("srun", *arguments, user=user)
    while True:
        has_ended = client.has_ended(LOOK_SECONDS)
        job = cluster.ask("squeue", "--noheader", "--states=all", f"--name={name}", "--format=%i")
        if job.strip():
            return {"job": job.strip()}
        if has_ended:
            return {"rejected": client.log.read_text(errors="replace").strip()}
