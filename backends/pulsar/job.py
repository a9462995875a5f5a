"""Submits Pulsar jobs with the client library, and polls them as `pulsar-check` does.

It runs in Pulsar's Python. `job.json` holds their ids, a Galaxy destination and the tool.
SIGINT stands for a user who stops them.
"""

import json
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

from pulsar.client.coexecution_manager import build_client_manager
from pulsar.client.staging.models import ClientJobDescription
from pulsar.client.staging.up import submit_job

POLL_SECONDS = 0.2


def wait(clients: list[Any]) -> list[Any]:
    """The last status of each."""
    statuses = {client: client.raw_check_complete() for client in clients}
    while active := [each for each in clients if statuses[each]["complete"] != "true"]:
        if signal.sigtimedwait([signal.SIGINT], POLL_SECONDS):
            for client in active:
                client.kill()
        statuses |= {client: client.raw_check_complete() for client in active}
    return list(statuses.values())


def run(job: Any) -> list[Any]:
    manager = build_client_manager(gcp_batch_enabled=True)
    clients = [manager.get_client(job["destination"], job_id) for job_id in job["ids"]]
    for client in clients:
        submit_job(client, ClientJobDescription(**job["description"]), client.setup())
    print("Job submitted", flush=True)
    return wait(clients)


def main() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        statuses = run(json.loads(Path("job.json").read_text()))
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"Job ended with {type(error).__name__}: {error}")
    for status in statuses:
        if status["status"] != "complete":
            sys.exit(f"Job ended with {json.dumps(status)}")


if __name__ == "__main__":
    main()
