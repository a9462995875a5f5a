"""What the entry point leads to."""

from pathlib import Path

from mountproof.authoring import JOB_STEPS, Suite
from scratch_suite.laws import nothing_is_left

SUITE = Suite(
    name="scratch",
    summary="a job runner that gives each job a scratch folder",
    prefix="SC",
    features=(Path(__file__).with_name("features"),),
    steps=(JOB_STEPS, "scratch_suite.steps"),
    fake="scratch_suite.fake",
    laws={"SC-002": nothing_is_left},
)
