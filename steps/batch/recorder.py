"""What the service saw of each submission.

A backend may send one job as several, or send it again, under names of its own. So a job at the
service belongs to the submission whose script it holds. If it shows none, as when the script went
to a bucket, it belongs to the last submission before it was created.
"""

import json
from collections import Counter

from mountproof.fakes.batch.vm.sandbox import NOTES
from mountproof.run.context import Context
from mountproof.steps.batch.history import Json, ServiceJob
from mountproof.steps.batch.reading import read_job

# A file for each run, because a backend may redirect, prefix or discard the script's output.
SCRIPT = """#!/bin/sh
notes=$(mktemp {path}.XXXXXX)
say() {{ printf '%s: %s\\n' "$1" "$2" >> "$notes"; }}
say started now
{body}
status=$?
say exit $status
(exit $status)
"""
CHANGES = ("job", "task", "runnable")
"""The journal's entries after which a job has to be read again."""


class ServiceRecorder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._jobs_before: dict[str, int] = {}
        self._owners: dict[str, str | None] = {}
        self._known: dict[str, ServiceJob] = {}
        self._changes: Counter[str] = Counter()

    def script(self, body: str, token: str) -> str:
        self._refresh()
        self._jobs_before[token] = len(self._owners)
        return SCRIPT.format(path=f"{NOTES}/{token}", body=body)

    def runs(self, token: str) -> int:
        return sum(len(job.runs) for job in self.jobs(token))

    def jobs(self, token: str) -> tuple[ServiceJob, ...]:
        self._refresh()
        return tuple(job for uid, job in self._known.items() if self._owners[uid] == token)

    def _refresh(self) -> None:
        world = self._context.world
        changes = Counter(entry.data["job"] for entry in world.journal() if entry.call in CHANGES)
        changed, self._changes = changes - self._changes, changes
        for position, uid in enumerate(world.call("job_uids") if changed else ()):
            if uid not in self._known or self._known[uid].id in changed:
                job = world.call("job", job=uid)
                if uid not in self._owners:
                    self._owners[uid] = self._owner(job, position)
                self._known[uid] = read = read_job(world, job, self._owners[uid] or "")
                self._context.scripted = self._context.scripted or read.scripted_because

    def _owner(self, job: Json, position: int) -> str | None:
        text = json.dumps(job)
        earlier = [token for token, count in self._jobs_before.items() if count <= position]
        candidates = [token for token in earlier if token in text] or earlier
        return candidates[-1] if candidates else None
