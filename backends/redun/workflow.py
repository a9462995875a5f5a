"""A request of the driver protocol as a redun workflow, with one `script` call for each task."""

from mountproof.backends.client_commands import Json, Unsupported

WORKFLOW = """\
from redun import Dir, File, script, task

redun_namespace = "mountproof"


@task()
def main():
    return [
        script(command, inputs=[{inputs}], outputs=[{outputs}], executor="batch", **{options!r})
        for command in {commands!r}
    ]
"""


def workflow(request: Json) -> str:
    inputs, outputs = request.get("inputs", []), request.get("outputs", [])
    paths = {each["variable"]: bucket_path(each) for each in request["storage"]}
    paths |= {each["variable"]: local_path(each) for each in (*inputs, *outputs)}
    # redun runs equal calls only once, so each task has its number.
    variables = [{**paths, "TASK": str(number)} for number in range(request["tasks"])]
    return WORKFLOW.format(
        inputs=", ".join(map(staged, inputs)),
        outputs=", ".join(map(staged, outputs)),
        options=task_options(request),
        commands=[with_variables(request["script"], each) for each in variables],
    )


def task_options(request: Json) -> Json:
    if request["spot"] or request["preemption_retries"]:
        raise Unsupported("redun has no option for Spot VMs, or for retries after preemption only")
    options = {"retries": request["retries"]}
    if "machine_type" in request:
        options["machine_type"] = request["machine_type"]
    if "time_limit_seconds" in request:
        options["max_duration"] = f"{request['time_limit_seconds']}s"
    return options


def bucket_path(storage: Json) -> str:
    """redun mounts each bucket that a script names in this form."""
    has_options = storage.get("read_only") or storage["mount_options"]
    if storage["kind"] != "bucket" or has_options or "billing_project" in storage:
        raise Unsupported("redun mounts buckets, without options, and no disk")
    return f"/mnt/disks/{storage['source']}/"


def local_path(file: Json) -> str:
    return str(file["variable"].lower())


def staged(file: Json) -> str:
    return f"{'Dir' if file['recursive'] else 'File'}({file['url']!r}).stage({local_path(file)!r})"


def with_variables(script: str, variables: dict[str, str]) -> str:
    """They go below the line that names the interpreter."""
    interpreter, _, body = script.partition("\n")
    exports = "".join(f"export {name}={value}\n" for name, value in variables.items())
    return f"{interpreter}\n{exports}{body}"
