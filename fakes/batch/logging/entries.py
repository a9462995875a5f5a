"""As much of Cloud Logging as keeps and lists a task's output."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from mountproof.fakes.batch.api import paging
from mountproof.fakes.batch.api.errors import ApiError, invalid
from mountproof.fakes.batch.api.filters import compile_filter
from mountproof.fakes.batch.api.messages import Message, logging_type
from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.api.paging import Pager
from mountproof.fakes.batch.timers import Timers
from mountproof.fakes.core.journal import Journal

MAX_LOG_LINES = 200_000


@dataclass(frozen=True, slots=True)
class LogLine:
    job: Message
    task: int
    log: str
    severity: str
    text: str
    at: datetime


@dataclass
class Logs:
    names: Names
    pager: Pager
    timers: Timers
    journal: Journal
    lines: list[LogLine] = field(default_factory=list)

    def write(self, job: Message, task: int, log: str, severity: str, text: str) -> None:
        now, lines = self.timers.now(), text.splitlines()[: MAX_LOG_LINES - len(self.lines)]
        self.lines += [LogLine(job, task, log, severity, line, now) for line in lines]

    def list_log_entries(self, request: Message) -> Message:
        if not request.resource_names:
            raise invalid("resource_names", "Name at least one project.")
        for name in request.resource_names:
            self.names.check_project(name.removeprefix("projects/").partition("/")[0])
        if not re.fullmatch(r"(timestamp( asc| desc)?)?", request.order_by):
            raise invalid("order_by", 'Use "timestamp asc" or "timestamp desc".')
        try:
            wanted = compile_filter(request.filter, logging_type("LogEntry").DESCRIPTOR)
        except ApiError as error:
            # Logging's query language is wider than ours, so the filter may well be right.
            self.journal.record_gap("ListLogEntries", error.message)
            raise
        descending = request.order_by.endswith("desc")
        entries = paging.numbered_after(
            paging.last_key(request), len(self.lines), self._log_entry, descending
        )
        found = ((key, entry) for key, entry in entries if wanted(entry))
        page, token = self.pager.page(request, found)
        return logging_type("ListLogEntriesResponse")(entries=page, next_page_token=token)

    def _log_entry(self, number: int) -> Message:
        line = self.lines[number]
        job = line.job
        generic = job.logs_policy.cloud_logging_option.use_generic_task_monitored_resource
        entry = logging_type("LogEntry")(
            log_name=f"projects/{self.names.project}/logs/{line.log}",
            insert_id=str(number),
            severity=line.severity,
            text_payload=line.text,
            labels={
                **job.labels,
                "job_uid": job.uid,
                "task_group_name": job.task_groups[0].name,
                "task_id": f"task/{job.uid}-group0-{line.task}/0/0",
            },
            resource={
                "type": "generic_task" if generic else "batch.googleapis.com/Job",
                "labels": {"job_id": job.uid, "location": job.name.split("/")[3]},
            },
        )
        entry.timestamp.FromDatetime(line.at)
        entry.receive_timestamp.FromDatetime(line.at)
        return entry
