"""The datawarp suite: a workload manager's burst buffers."""

from mountproof.base.package import folder
from mountproof.catalog.suite import Suite
from mountproof.fakes.datawarp.config import DataWarpConfig
from mountproof.steps.datawarp.capabilities import CAPABILITIES
from mountproof.steps.datawarp.grammar import grammar
from mountproof.steps.datawarp.laws import LAWS
from mountproof.steps.datawarp.protocol import METHODS

SUITE = Suite(
    name="datawarp",
    summary="a workload manager",
    prefix="DW",
    profiles=("core", "staging", "access", "resilience"),
    features=(folder("features") / "datawarp",),
    reference="reference-datawarp",
    fake="datawarp",
    world_file=DataWarpConfig,
    methods=METHODS,
    steps=(
        "mountproof.steps.job_steps",
        "mountproof.steps.datawarp.fixtures",
        "mountproof.steps.datawarp.site_steps",
        "mountproof.steps.datawarp.fault_steps",
        "mountproof.steps.datawarp.history_steps",
        "mountproof.steps.datawarp.job_steps",
        "mountproof.steps.datawarp.buffer_steps",
        "mountproof.steps.datawarp.drawn_steps",
        "mountproof.steps.datawarp.shape_steps",
        "mountproof.steps.datawarp.display_steps",
    ),
    laws=LAWS,
    grammar=grammar,
    capabilities=CAPABILITIES,
    network="none",
)
