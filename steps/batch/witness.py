"""What the service saw of each submission.

A backend may send one job as several, or send it again, under names of its own. So a job at the
service belongs to the submission whose script it holds. If it shows none, as when the script went
to a bucket, it belongs to the last submission before it was created.
"""

import json

from mountproof.fakes.batch.sandbox import NOTES
from mountproof.steps.batch.history import LIVE, ServiceJob
from mountproof.steps.batch.reading import read_job
from mountproof.trial import Trial

# A file for each run, because a backend may redirect, prefix or discard the script's output.
PREAMBLE = """#!/bin/sh
notes=$(mktemp {path}.XXXXXX)
say() {{ printf '%s: %s\\n' "$1" "$2" >> "$notes"; }}
trap 'say exit $?' EXIT
say started now
"""


class ServiceWitness:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._jobs_before: dict[str, int] = {}
        self._owners: dict[str, str | None] = {}
        self._known: dict[str, ServiceJob] = {}

    def script(self, body: str, token: str) -> str:
        self._jobs_before[token] = len(self._trial.world.call("job_states"))
        return PREAMBLE.format(path=f"{NOTES}/{token}") + f"{body}\n"

    def runs(self, token: str) -> int:
        return sum(len(job.runs) for job in self.jobs(token))

    def jobs(self, token: str) -> tuple[ServiceJob, ...]:
        states: dict[str, str] = self._trial.world.call("job_states")
        return tuple(
            self._job(uid, state, token)
            for position, (uid, state) in enumerate(states.items())
            if self._owner(uid, position) == token
        )

    def _owner(self, uid: str, position: int) -> str | None:
        if uid not in self._owners:
            text = json.dumps(self._trial.world.call("job", job=uid))
            earlier = [token for token, count in self._jobs_before.items() if count <= position]
            candidates = [token for token in earlier if token in text] or earlier
            self._owners[uid] = candidates[-1] if candidates else None
        return self._owners[uid]

    def _job(self, uid: str, state: str, token: str) -> ServiceJob:
        if state in LIVE or uid not in self._known or self._known[uid].state != state:
            job = self._known[uid] = read_job(self._trial.world, uid, token)
            self._trial.scripted |= any(run.notes is None for run in job.runs)
        return self._known[uid]
