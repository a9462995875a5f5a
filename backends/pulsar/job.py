"""One Pulsar job: submits it with the client library, and polls as `pulsar-check` does.

It runs in Pulsar's Python. `job.json` holds a Galaxy destination and the tool's command line.
SIGINT stands for a user who stops the job.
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


def wait(client: Any) -> Any:
    while (status := client.raw_check_complete())["complete"] != "true":
        if signal.sigtimedwait([signal.SIGINT], POLL_SECONDS):
            client.kill()
    return status


def run(job: Any) -> Any:
    manager = build_client_manager(gcp_batch_enabled=True)
    client = manager.get_client(job["destination"], job["id"])
    submit_job(client, ClientJobDescription(**job["description"]), client.setup())
    print("Job submitted", flush=True)
    return wait(client)


def main() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        status = run(json.loads(Path("job.json").read_text()))
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"Job ended with {type(error).__name__}: {error}")
    if status["status"] != "complete":
        sys.exit(f"Job ended with {json.dumps(status)}")


if __name__ == "__main__":
    main()
