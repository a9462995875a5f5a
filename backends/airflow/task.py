"""One Airflow task: calls the operator as a worker does, and its trigger as the triggerer does.

It runs in Airflow's Python. `operator.json` holds the operator's arguments. SIGINT stands for
a user who marks the task as failed.
"""

import asyncio
import json
import os
import signal
import sys
import threading
import traceback
from contextlib import aclosing
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from airflow.providers.google.cloud.hooks.cloud_batch import CloudBatchHook
from airflow.providers.google.cloud.operators.cloud_batch import CloudBatchSubmitJobOperator
from airflow.sdk.exceptions import TaskDeferred

DEFERRAL = Path("deferral.json")
"""What Airflow's database would keep of a deferred task, through a restart too."""
DEFAULT_CREDENTIALS = {"AIRFLOW_CONN_GOOGLE_CLOUD_DEFAULT": "google-cloud-platform://"}


def announce_creation() -> None:
    """The operator logs nothing between creating its job and the job's end."""
    submit = CloudBatchHook.submit_batch_job

    def submit_and_announce(*arguments: Any, **keywords: Any) -> Any:
        job = submit(*arguments, **keywords)
        print(f"Created {job.name}", flush=True)
        return job

    CloudBatchHook.submit_batch_job = submit_and_announce


def stored_trigger() -> Any:
    deferral = json.loads(DEFERRAL.read_text())
    trigger_class, arguments = deferral["trigger"]
    return resolve_name(trigger_class)(**arguments)


async def first_event(trigger: Any) -> Any:
    async with aclosing(trigger.run()) as events:
        return await anext(events)


def execute(operator: Any) -> None:
    try:
        operator.execute(context={})
    except TaskDeferred as deferred:
        deferral = {"trigger": deferred.trigger.serialize(), "method": deferred.method_name}
        Path("draft").write_text(json.dumps(deferral))
        Path("draft").rename(DEFERRAL)


def run(operator: Any) -> None:
    if not DEFERRAL.exists():
        execute(operator)
    if DEFERRAL.exists():
        event = asyncio.run(first_event(stored_trigger()))
        resume = getattr(operator, json.loads(DEFERRAL.read_text())["method"])
        resume(context={}, event=event.payload)


def kill_when_marked_as_failed(operator: Any) -> None:
    signal.sigwait([signal.SIGINT])
    try:
        if DEFERRAL.exists():
            asyncio.run(stored_trigger().on_kill())
        else:
            operator.on_kill()
    finally:
        print("Task failed with no exception: it was marked as failed", flush=True)
        os._exit(1)


def main() -> None:
    os.environ.update(DEFAULT_CREDENTIALS)
    announce_creation()
    arguments = json.loads(Path("operator.json").read_text())
    operator = CloudBatchSubmitJobOperator(task_id="job", **arguments)
    # A library could swallow KeyboardInterrupt.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    threading.Thread(target=kill_when_marked_as_failed, args=[operator], daemon=True).start()
    try:
        run(operator)
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"Task failed with {type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
