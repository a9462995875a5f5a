"""The RPCs on tasks."""

import re
from dataclasses import dataclass

from mountproof.fakes.batch.api import messages, paging
from mountproof.fakes.batch.api.errors import not_found
from mountproof.fakes.batch.api.filters import Predicate, compile_filter
from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.api.paging import Pager
from mountproof.fakes.batch.jobs.records import GROUP, JobRecord
from mountproof.fakes.batch.jobs.registry import Registry


@dataclass
class TaskRpcs:
    names: Names
    registry: Registry
    pager: Pager

    def get_task(self, request: Message) -> Message:
        *_, index = self.names.split_name(request.name, "jobs", "taskGroups", "tasks")
        tasks = self._job_of_group(request.name.rsplit("/", 2)[0]).tasks
        if not re.fullmatch(r"[0-9]{1,9}", index) or int(index) >= len(tasks):
            raise not_found(request.name)
        return tasks[int(index)].task

    def list_tasks(self, request: Message) -> Message:
        tasks = self._job_of_group(request.parent).tasks
        wanted = self.task_filter(request.filter)
        records = paging.numbered_after(paging.last_key(request), len(tasks), tasks.__getitem__)
        found = ((key, record.task) for key, record in records if wanted(record.task))
        page, token = self.pager.page(request, found)
        return messages.ListTasksResponse(tasks=page, next_page_token=token)

    def task_filter(self, text: str) -> Predicate:
        """The documented form is `State=RUNNING`, which names a field of the task's status."""
        text = re.sub(r"(?i)(?<![\w.])state\b", "status.state", text)
        return compile_filter(text, messages.Task.DESCRIPTOR)

    def _job_of_group(self, name: str) -> JobRecord:
        *_, group = self.names.split_name(name, "jobs", "taskGroups")
        if group != GROUP:
            raise not_found(name)
        return self.registry.find(name.rsplit("/", 2)[0])
