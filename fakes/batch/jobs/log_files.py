"""The files that a job with `logsPath` gets, as dsub's and Cromwell's code reads them."""

from datetime import datetime

from mountproof.fakes.batch.jobs.records import GROUP, JobRecord, TaskRecord

_STREAMS = {"INFO": "stdout", "ERROR": "stderr"}


def log_paths(record: JobRecord, task: TaskRecord, severity: str) -> list[str]:
    """A path that ends in a slash is a folder, with a file for each stream and one for both."""
    path: str = record.job.logs_policy.logs_path
    if not path.endswith("/"):
        return [path]
    names = ("output", _STREAMS[severity])
    return [f"{path}{name}-{_task_id(record, task)}.log" for name in names]


def log_lines(
    record: JobRecord, task: TaskRecord, position: int, severity: str, text: str, now: datetime
) -> str:
    origin = f"task_id:task/{_task_id(record, task)}/{task.retries}/0,runnable_index:{position}"
    prefix = f"[batch_task_logs]{now:%Y/%m/%d %H:%M:%S} {severity}: [{origin}]"
    return "".join(f"{prefix} {line}\n" for line in text.removesuffix("\n").split("\n"))


def _task_id(record: JobRecord, task: TaskRecord) -> str:
    return f"{record.job.uid}-{GROUP}-{task.index}"
