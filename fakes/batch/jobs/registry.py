"""The project's jobs, by name and in the orders in which they are listed."""

from mountproof.fakes.batch.api import paging
from mountproof.fakes.batch.api.errors import not_found
from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.jobs.records import JobRecord


class Registry:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.history: list[JobRecord] = []
        """Every job there has been."""
        self.known_as: dict[str, JobRecord] = {}
        """The newest job with each id, uid and name."""
        self.orders = {key: paging.Index[JobRecord]() for key in ("name", "create_time")}

    def add(self, record: JobRecord) -> None:
        self.history.append(record)
        self.known_as.update(dict.fromkeys((record.id, record.job.uid, record.job.name), record))
        self.orders["name"].add(record.job.name, record)
        self.orders["create_time"].add(f"{record.serial:012}", record)

    def remove(self, record: JobRecord) -> None:
        self.orders["name"].remove(record.job.name)
        self.orders["create_time"].remove(f"{record.serial:012}")

    def get(self, name: str) -> JobRecord | None:
        return self.orders["name"].items.get(name)

    def find(self, name: str) -> JobRecord:
        if record := self.get(name):
            return record
        location, job_id = self.names.split_name(name, "jobs")
        if record := self.get(f"{self.names.location_name(location)}/jobs/{job_id}"):
            return record
        raise not_found(name)
