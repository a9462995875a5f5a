"""A submitted job: the backend's word, checked against the service's records."""

import re
import time
from collections.abc import Callable

from mountproof.base.errors import Nonconformance, NotApplicable, NotYet, Overdue
from mountproof.base.limits import Wait
from mountproof.catalog.protocol import State, Status
from mountproof.run.context import Context
from mountproof.run.jobs import ENDED, Job
from mountproof.steps.batch import protocol
from mountproof.steps.batch.history import WITHDRAWN, Run, ServiceJob, at_the_service
from mountproof.steps.batch.order import Order
from mountproof.steps.batch.recorder import ServiceRecorder
from mountproof.steps.batch.service import Service
from mountproof.steps.batch.transfers import Files


class BatchJob(Job):
    recorder: ServiceRecorder

    def __init__(
        self, context: Context, recorder: ServiceRecorder, service: Service, order: Order
    ) -> None:
        self.service = service
        self.order = order
        self.delivered: dict[str, tuple[str, Files]] | None = None
        self._journal_before = len(context.world.journal())
        context.world.call("script_outcome", **order.container_outcome())
        if not order.is_plain:
            context.note("request", str(order))
        super().__init__(context, recorder, order.body(), **order.request())
        if service.is_slow_to_provision and self.id is not None and self._comes_to_be_held():
            service.finish_provisioning()

    @property
    def service_jobs(self) -> tuple[ServiceJob, ...]:
        return self.recorder.jobs(self.token)

    @property
    def creation_calls(self) -> list[str]:
        """The code of the answer to each, for as long as no later job is submitted."""
        entries = self.context.world.journal()[self._journal_before :]
        return [entry.data["code"] for entry in entries if entry.call == "CreateJob"]

    def successes(self) -> list[tuple[ServiceJob, Run]]:
        return [(job, run) for job in self.service_jobs for run in job.runs if run.succeeded]

    def at_the_service(self) -> str:
        return at_the_service(self.service_jobs)

    def describe(self) -> str:
        return f"{super().describe()}; {self.at_the_service()}"

    def status(self) -> Status:
        status = super().status()
        if status.state in ENDED and self.order.must_really_run:
            self._skip_if_scripted()
        if status.state is State.SUCCEEDED and self.delivered is None:
            self.delivered = self._outputs(status)
        return status

    def cancel(self, **request: object) -> None:
        if self.service.held_stages:
            self.must_be_held()
        super().cancel(**request)

    def refusal(self) -> str | None:
        """Wait until the job is at the service, or return why it never will be.

        A backend that submits in the background can only refuse a job by failing it.
        """
        if self.id is None:
            return self.rejected or "no reason"

        def decided() -> str | None:
            if self.service_jobs:
                return None
            status = self.status()
            if status.state is State.ACTIVE:
                raise NotYet(f"{self} reaches the service", self.describe())
            if status.state is State.FAILED and not self.service_jobs:
                return status.reason or "no reason"
            return None

        return self.context.eventually(decided)

    def skip_if_refused(self) -> None:
        if (refusal := self.refusal()) is not None:
            raise NotApplicable(f"the backend refused the job: {refusal}")

    def must_be_held(self) -> None:
        """Wait until the job has come as far as the service lets it."""
        if not self._comes_to_be_held():
            raise Nonconformance(f"{self} active", self.describe())

    def watch(self, check: Callable[[Status], None]) -> None:
        """Check each status until the backend has ended the job, or has looked at it twice.

        A second look proves that the backend has digested its first.
        """
        position = len(self.context.world.journal())
        deadline = time.monotonic() + self.context.seconds(Wait.REACTION)

        def looked_twice() -> None:
            looks = self.service.looks_since(position, {job.id for job in self.service_jobs})
            check(status := self.status())
            if status.state in ENDED or looks >= 2:
                return
            if time.monotonic() < deadline:
                raise NotYet(f"the backend looks at {self}", self.describe())
            if not looks:
                raise NotApplicable(f"the backend did not look at {self} while it waited")

        self.context.eventually(looked_twice)

    def must_reach(self, *states: State, wait: Wait = Wait.JOB) -> Status:
        """A backend that sends tasks or retries one by one gets the whole wait for each."""
        tries = self.order.tasks * (1 + self.order.retries + self.order.preemption_retries)
        sent = len(self.service_jobs) or 1
        while True:
            try:
                return super().must_reach(*states, wait=wait)
            except Overdue:
                before, sent = sent, len(self.service_jobs)
                if not before < sent <= tries:
                    raise

    def must_end(self, *states: State) -> Status:
        """Once the service has ended the job, the backend only has to notice."""
        self.must_be_accepted()

        def ended_somewhere() -> None:
            jobs = self.service_jobs
            is_live = not jobs or any(job.is_live for job in jobs)
            if is_live and self.status().state is State.ACTIVE:
                raise NotYet(f"{self} {' or '.join(states)}", self.describe())

        self.context.eventually(ended_somewhere)
        may_retry = self.order.retries or self.order.preemption_retries
        return self.must_reach(*states, wait=Wait.JOB if may_retry else Wait.REACTION)

    def final_status(self) -> Status:
        """How the job ended, with a refusal counted as a failure."""
        if self.id is None:
            return Status(state=State.FAILED, reason=self.rejected)
        return self.must_reach(*ENDED)

    def must_fail(self) -> Status:
        status = self.must_end(State.FAILED)
        if not self.service_jobs:
            raise Nonconformance(f"{self} is tried at the service", self.describe())
        return status

    def must_succeed(self, wait: Wait = Wait.JOB) -> None:
        self.must_reach(State.SUCCEEDED, wait=wait)
        jobs, tasks = self.service_jobs, self.order.tasks
        count = sum(job.successes for job in jobs)
        # A retry may repeat a script that had succeeded, and so may a copy that was withdrawn.
        may_repeat = any(job.failures or job.state in WITHDRAWN for job in jobs)
        if count < tasks or (count > tasks and not may_repeat):
            raise Nonconformance(
                f"the script of {self} ran to its end once in each of {tasks} task(s)",
                f"it did {count} time(s); {at_the_service(jobs)}",
            )

    def must_have_failed_with(self, code: int) -> None:
        """Otherwise the job ended for another reason than the one under test."""
        if not any(code in job.failures for job in self.service_jobs):
            expected = f"{self} gets as far as the service's failure {code}"
            raise Nonconformance(expected, self.describe())

    def must_have_been_stopped(self) -> None:
        def stopped() -> None:
            jobs = self.service_jobs
            if not jobs or any(job.state not in (*WITHDRAWN, "FAILED") for job in jobs):
                unmet = NotYet if any(job.is_live for job in jobs) else Nonconformance
                raise unmet(f"{self} is stopped at the service", at_the_service(jobs))

        self.context.eventually(stopped, Wait.REACTION)

    def must_relay(self, cause: str) -> None:
        reason = self.final_status().reason or ""
        if not relays(reason, cause):
            raise Nonconformance(f"a reason that contains {cause!r}", reason or "no reason")

    def must_name(self, code: int, words: str | None = None) -> None:
        """`words` is a pattern for what the code means, which does as well as the number."""
        reason = self.final_status().reason or "no reason"
        # Not as a part of a name, a time or a longer number.
        number = rf"(?<![\w./-]){code}(?![\w/-])"
        if not re.search(f"{number}|{words}" if words else number, reason, re.IGNORECASE):
            what = f"the cause or its exit code {code}" if words else f"the exit status {code}"
            raise Nonconformance(f"a reason that names {what}", reason)

    def _skip_if_scripted(self) -> None:
        for job in self.service_jobs:
            if job.scripted_because:
                raise NotApplicable(f"the fake could not run the job: {job.scripted_because}")

    def _outputs(self, status: Status) -> dict[str, tuple[str, Files]]:
        chosen = status.outputs if isinstance(status, protocol.Status) else {}
        files = (transfer.file for transfer in self.order.outputs)
        urls = {file.variable: chosen.get(file.variable, file.url).rstrip("/") for file in files}
        return {variable: (url, self.service.files.at(url)) for variable, url in urls.items()}

    def _comes_to_be_held(self) -> bool:
        def held() -> bool:
            if self.service.held_jobs() & {job.id for job in self.service_jobs}:
                return True
            if self.status().state is not State.ACTIVE:
                return False
            raise NotYet(f"{self} reaches the service", self.describe())

        return self.context.eventually(held)


def relays(reason: str | None, cause: str) -> bool:
    """Command lines wrap long messages."""
    return cause in " ".join((reason or "").split())
