"""The `batch-service` suite, as the harness sees it."""

from mountproof.base.package import folder
from mountproof.catalog.suite import Suite
from mountproof.steps.batch_service.laws import LAWS
from mountproof.steps.batch_service.protocol import METHODS

SUITE = Suite(
    name="batch-service",
    summary="an implementation of the Google Cloud Batch API",
    prefix="GS",
    profiles=("core", "disks", "snapshots"),
    features=(folder("features") / "batch_service",),
    reference="reference-batch-service",
    methods=METHODS,
    steps=(
        "mountproof.steps.batch_service.service_steps",
        "mountproof.steps.batch_service.request_steps",
        "mountproof.steps.batch_service.outcome_steps",
        "mountproof.steps.batch_service.listing_steps",
        "mountproof.steps.batch_service.case_steps",
    ),
    laws=LAWS,
    network="host",
)
