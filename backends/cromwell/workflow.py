"""A job as a WDL workflow of one task."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from mountproof.backends.client_commands import Json, Unsupported

DISK_TYPES = {"pd-standard": "HDD", "pd-ssd": "SSD", "local-ssd": "LOCAL"}
DEFAULT_DISK_GB = 10
# Cromwell chooses a custom machine, and its series by the CPU platform.
CPU_PLATFORMS = {"": None, "n2-": "Intel Cascade Lake", "n2d-": "AMD Rome"}
END = "END_OF_MOUNTPROOF_TEXT"

SOURCE = """\
version {version}

workflow job {{
  input {{
    {inputs}
  }}
  scatter (index in range({tasks})) {{
    call run {{ input: {arguments} }}
  }}
}}

task run {{
  input {{
    {inputs}
  }}
  command <<<
{command}
  >>>
  output {{
    {outputs}
  }}
  runtime {{
    {runtime}
  }}
}}
"""


@dataclass(frozen=True)
class Workflow:
    source: str
    inputs: Json


def workflow_of(request: Json) -> Workflow:
    """The user's text is in the inputs, where WDL does not read it. May raise `Unsupported`."""
    declared = {"script": ("String", request["script"])}
    command, outputs = [], []
    for storage in request["storage"]:
        command.append(f"export {storage['variable']}={_mount_point(storage)}")
    for file in request.get("inputs", []):
        declared[name := file["variable"]] = (_type(file), file["url"])
        command.append(_export(name))
    for file in request.get("outputs", []):
        name = f"{file['variable']}_path"
        declared[name] = ("String", f"{file['variable']}/{PurePosixPath(file['url']).name}")
        command.append(_export(file["variable"], name))
        outputs.append(f"{_type(file)} {file['variable']} = {name}")
    # A process of its own, since the first in a container cannot be killed from inside.
    command += [f"cat > job <<'{END}'\n~{{script}}\n{END}", "chmod +x job", "./job"]
    has_folders = any(file["recursive"] for file in _files(request))
    source = SOURCE.format(
        version="development" if has_folders else "1.0",
        inputs="\n    ".join(f"{kind} {name}" for name, (kind, _) in declared.items()),
        tasks=request["tasks"],
        arguments=", ".join(f"{name} = {name}" for name in declared),
        command="\n".join(command),
        outputs="\n    ".join(outputs),
        runtime="\n    ".join(f"{key}: {value}" for key, value in _runtime(request).items()),
    )
    return Workflow(source, {f"job.{name}": value for name, (_, value) in declared.items()})


def _files(request: Json) -> list[Json]:
    return [*request.get("inputs", []), *request.get("outputs", [])]


def _type(file: Json) -> str:
    return "Directory" if file["recursive"] else "File"


def _export(variable: str, name: str | None = None) -> str:
    return f"IFS= read -r {variable} <<'{END}'\n~{{{name or variable}}}\n{END}\nexport {variable}"


def _runtime(request: Json) -> Json:
    if request["preemption_retries"] and not request["spot"]:
        raise Unsupported("Cromwell retries after preemption only what it ran on Spot VMs")
    runtime = {
        "docker": '"debian:stable-slim"',
        "maxRetries": request["retries"],
        # That many attempts are on Spot VMs, and one more on a standard VM follows them.
        "preemptible": max(request["preemption_retries"], 1) if request["spot"] else 0,
    }
    if request["storage"]:
        runtime["disks"] = f'"{", ".join(map(_disk, request["storage"]))}"'
    if "machine_type" in request:
        runtime |= _machine(request["machine_type"])
    return runtime


def _machine(machine_type: str) -> Json:
    custom = re.fullmatch(r"(|n2-|n2d-)custom-(\d+)-(\d+)", machine_type)
    if custom is None:
        raise Unsupported("Cromwell takes CPUs and memory, and no predefined machine type")
    series, cpus, mebibytes = custom.groups()
    platform = {"cpuPlatform": f'"{CPU_PLATFORMS[series]}"'} if series else {}
    return {"cpu": cpus, "memory": f'"{int(mebibytes) / 1024} GB"', **platform}


def _mount_point(storage: Json) -> str:
    return f"/mnt/disks/{storage['variable'].lower()}"


def _disk(storage: Json) -> str:
    if storage["kind"] not in ("blank", "local-ssd"):
        raise Unsupported("a task of Cromwell's can ask only for blank disks")
    if storage["mount_options"] or storage.get("read_only"):
        raise Unsupported("Cromwell has no mount options")
    disk_type = "local-ssd" if storage["kind"] == "local-ssd" else storage.get("type", "pd-ssd")
    if disk_type not in DISK_TYPES:
        raise Unsupported(f"Cromwell has no disk of the type {disk_type}")
    size_gb = storage.get("size_gb", DEFAULT_DISK_GB)
    return f"{_mount_point(storage)} {size_gb} {DISK_TYPES[disk_type]}"
