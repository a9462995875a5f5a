"""A backend.toml that names no capability is sent only what was released before there were any."""

import pytest

from tests.released_protocol import RELEASED, SCHEMA, requests_in, unknown_in
from tests.support import certify_whole

START = {"workspace": "/w", "options": {}}


def test_every_profile_of_an_older_backend_gets_only_what_it_knows(tmp_path):
    run = certify_whole(tmp_path, "--backend", RELEASED / "backend.toml", "--runtime=process")
    assert run.status == 0, run.output
    assert set(run.certificate()["profiles"].values()) == {"certified"}, run.output
    requests = requests_in(run)
    methods = {name.removesuffix(".params") for name in SCHEMA["$defs"] if ".params" in name}
    assert {request["method"] for request in requests} == methods
    assert [part for request in requests for part in unknown_in(request)] == []


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("reconfigure", {}),
        ("start", {**START, "settings": {"nodes": 2}}),
        ("start", {**START, "settings": {"timeouts": {"poll": 1}}}),
        ("submit", {"script": "true", "tasks": None}),
        ("submit", {"script": "#!/bin/sh\n#SBATCH --array=1-2"}),
        ("submit", {"script": "#DW jobdw capacity=2nodes"}),
        ("submit", {"script": "#DW jobdw capacity=1GiB \\\n#DW optimization_strategy=wear"}),
        ("submit", {"script": "#DW stage_in type=file source=/in.%j destination=/out"}),
    ],
)
def test_what_came_later_is_noticed(method, parameters):
    assert len(unknown_in({"method": method, "params": parameters})) == 1
