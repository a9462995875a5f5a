"""A backend and a driver in another language, written from the manual, can be certified."""

from tests.released_protocol import requests_in, unknown_in
from tests.support import ROOT, certify_whole, mountproof


def test_the_perl_scheduler_is_certified_for_core(tmp_path):
    backend = ROOT / "examples/perl-scheduler/backend.toml"
    run = certify_whole(tmp_path, "--backend", backend, "--runtime", "process")
    assert run.status == 0, run.output
    assert run.certificate()["profiles"]["core"] == "certified"
    verified = mountproof("verify", run.reports / "perl-scheduler", "--require", "core")
    assert verified.returncode == 0, verified.stdout + verified.stderr
    requests = requests_in(run)
    known = {"start", "site", "submit", "status", "cancel", "stop"}
    assert {request["method"] for request in requests} == known
    assert [part for request in requests for part in unknown_in(request)] == []
