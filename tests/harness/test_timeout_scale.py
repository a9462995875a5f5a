"""A driver learns the run's `timeout_scale`, so that its own deadlines can follow."""

import pytest

from tests.harness.backends import LOCALLY, TWO_SCENARIOS, misbehaving
from tests.support import certify


@pytest.mark.parametrize(
    ("keys", "arguments", "seconds"),
    [
        ({"timeout_scale": 2.5}, [], 25),
        ({"timeout_scale": 2.5, "preload": ["mountproof.driver"]}, ["--timeout-scale=4"], 40),
    ],
    ids=["from the file", "from the flag, forked"],
)
def test_a_driver_is_told_the_scale(tmp_path, keys, arguments, seconds):
    backend = misbehaving(tmp_path, "tell-scale", **keys)
    run = certify(tmp_path, backend, *TWO_SCENARIOS, *LOCALLY, *arguments)
    assert f"10 s are {seconds} s" in run.output
