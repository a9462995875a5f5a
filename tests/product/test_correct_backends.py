"""Backends that differ from our references in every lawful way are never blamed."""

import pytest

from tests.support import ROOT, certify_whole

BACKENDS = sorted(ROOT.glob("tests/correct_backends/*/*.toml"))


@pytest.mark.parametrize("path", BACKENDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_correct_backend_is_certified(tmp_path, path):
    run = certify_whole(tmp_path, "--backend", path, "--runtime=process")
    assert run.status == 0, run.output
    assert set(run.certificate()["profiles"].values()) - {"not-claimed"} == {"certified"}, (
        run.output
    )
    assert not any(each["scripted"] for each in run.certificate()["scenarios"])
