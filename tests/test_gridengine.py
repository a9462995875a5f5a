"""Debian's real Grid Engine, with our prolog and epilog."""

import pytest

from tests.support import certify_whole


@pytest.mark.matrix
def test_it_fails_only_where_it_is_known_to(tmp_path):
    run = certify_whole(
        tmp_path, "--backend=gridengine", "--runtime=container", "-m", "not advisory"
    )
    assert run.status == 0, run.output
    assert run.certificate()["backend"]["version"].startswith("8.1.9")
    assert run.requirements("failed") == {"DW-044"}
    assert run.certificate()["profiles"]["core"] == "certified"
