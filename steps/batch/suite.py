"""The `batch` suite, as the harness sees it."""

from mountproof.base.package import folder
from mountproof.catalog.suite import Capability, Check, Suite
from mountproof.fakes.batch.config import BatchConfig
from mountproof.steps.batch.grammar import grammar
from mountproof.steps.batch.laws import LAWS
from mountproof.steps.batch.protocol import METHODS


def local_checks() -> list[Check]:
    from mountproof.fakes.batch.needs import missing  # Late: every command loads every suite.

    remedies = missing()
    return [Check("e2fsprogs, and user namespaces or root", not remedies, "; ".join(remedies))]


SUITE = Suite(
    name="batch",
    summary="a client of Google Cloud Batch",
    prefix="GB",
    profiles=("core", "disks", "snapshots", "resilience"),
    features=(folder("features") / "batch",),
    reference="reference-batch",
    fake="batch",
    real_service="Google",
    runs_containers=True,
    world_file=BatchConfig,
    methods=METHODS,
    local_checks=local_checks,
    laws=LAWS,
    grammar=grammar,
    capabilities=(
        Capability("files", "inputs copied in and outputs copied out", default=False),
        Capability("logs", "what the script prints is kept for the user", default=False),
        Capability("restart", "the client finds its jobs again after a restart", default=False),
        Capability("built_in_ssds", "machine types that come with local SSDs", default=False),
        Capability("templates", "VMs from an instance template", default=False),
    ),
    steps=(
        "mountproof.steps.job_steps",
        "mountproof.steps.batch.request_steps",
        "mountproof.steps.batch.service_steps",
        "mountproof.steps.batch.outcome_steps",
        "mountproof.steps.batch.storage_steps",
        "mountproof.steps.batch.table_steps",
        "mountproof.steps.batch.file_steps",
        "mountproof.steps.batch.restart_steps",
        "mountproof.steps.batch.history_steps",
    ),
)
