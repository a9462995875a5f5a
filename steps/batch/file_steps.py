"""Steps about a job's inputs, outputs and logs."""

from pytest_bdd import given, then

from mountproof.base.errors import HarnessError, Nonconformance, NotYet
from mountproof.base.limits import Wait
from mountproof.run.context import Context
from mountproof.steps.batch import tables
from mountproof.steps.batch.job import BatchJob
from mountproof.steps.batch.order import STREAMS, Order
from mountproof.steps.batch.protocol import LOGS, File, Logs
from mountproof.steps.batch.service import Service
from mountproof.steps.batch.user_files import bucket_of

KINDS = ("file", "folder", "missing")


@given("the job has these files:")
def has_files(context: Context, service: Service, order: Order, datatable: list[list[str]]) -> None:
    """Columns `role` (input or output), `kind` (file, folder, or a file that is `missing`) and
    `path`, which starts with a bucket and may be a choice `a or b`. Needs the capability `files`.
    """
    columns, *rows = datatable
    prefix, buckets = context.draw.name("buckets"), set()
    for cells in rows:
        row = tables.drawn(context.draw, dict(zip(columns, cells, strict=True)))
        role, kind, path = (row.get(column, "") for column in ("role", "kind", "path"))
        if role not in ("input", "output") or kind not in KINDS or "/" not in path:
            raise HarnessError(f"a file needs a role, a kind and a path BUCKET/NAME, not {cells}")
        transfers = order.inputs if role == "input" else order.outputs
        variable, url = f"{role.upper()}_{len(transfers) + 1}", f"gs://{prefix}-{path}"
        file = File(variable=variable, url=url, recursive=kind == "folder")
        transfers.append(service.files.plan(file, role == "input", kind == "missing"))
        buckets.add(bucket_of(url))
    service.files.create_buckets(buckets)


@then("what the script printed is where the backend tells its user")
def logs_are_delivered(context: Context, service: Service, job: BatchJob) -> None:
    """Both streams of each task, for a job with `prints`. Needs the capability `logs`."""
    runs = [run.notes or {} for each in job.service_jobs for run in each.runs]
    words = [notes["printed"] for notes in runs if "printed" in notes]
    if not words:
        raise Nonconformance(f"the script of {job} prints its lines", job.describe())

    def delivered() -> None:
        logs = context.call(LOGS, job=job.must_be_accepted())
        text = _read(service, job, logs)
        for line in (f"{stream}-{word}" for word in words for stream in STREAMS):
            if line not in text:
                places = [*logs.urls, *["Cloud Logging"] * logs.cloud_logging, "what it fetched"]
                observed = f"it is not in {' or '.join(places)}"
                raise NotYet(f"the backend keeps the script's line {line!r}", observed)

    context.eventually(delivered, Wait.REACTION)


def _read(service: Service, job: BatchJob, logs: Logs) -> str:
    texts = [logs.text, *(text for url in logs.urls for text in service.files.at(url).values())]
    if logs.cloud_logging:
        logged = (each for each in job.service_jobs if each.uses_cloud_logging)
        texts += [service.world.call("output", job=each.id) for each in logged]
    return "\n".join(texts)
