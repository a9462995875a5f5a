"""Reports are replaced safely, and other people's files are left alone."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mountproof.base.errors import UsageError
from mountproof.commands import verify
from mountproof.report import folder
from tests.harness.backends import LOCALLY, TWO_SCENARIOS, write_backend
from tests.support import certify, mountproof

NAME = "reference-winvolume"
REFERENCE = (f"--backend={NAME}", *LOCALLY)


@pytest.fixture(scope="module")
def green(tmp_path_factory):
    run = certify(tmp_path_factory.mktemp("green"), *REFERENCE, "-m", "core")
    assert run.certificate()["profiles"]["core"] == "certified"
    return run.reports


@pytest.fixture
def earlier(green, tmp_path):
    return shutil.copytree(green, tmp_path / "reports") / NAME


def test_a_run_that_cannot_start_withdraws_the_green_certificate(earlier, tmp_path):
    no_engine = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    run = certify(tmp_path, f"--backend={NAME}", "--runtime=container", env=no_engine)
    assert run.status == 3
    assert "no Docker engine answers" in run.output
    assert run.certificate()["profiles"]["core"] == "incomplete"
    assert "<error" in (earlier / "junit.xml").read_text()
    assert not (earlier / "evidence").exists()


def test_a_broken_backend_file_sets_the_green_reports_aside(tmp_path):
    backend = write_backend(tmp_path, "acme")
    assert certify(tmp_path, backend, *TWO_SCENARIOS, *LOCALLY).status == 0
    earlier = (tmp_path / "reports/acme/certificate.json").read_text()
    (tmp_path / "acme.toml").write_text("name = ")
    assert certify(tmp_path, backend).status == 2
    assert not list(tmp_path.glob("reports/acme/*.json")) + list(
        tmp_path.glob("reports/acme/*.xml")
    )
    assert (tmp_path / "reports/acme/certificate.json.withdrawn").read_text() == earlier


def test_a_damaged_ledger_owns_nothing(earlier):
    (earlier / ".mountproof").write_text("5")
    with pytest.raises(UsageError, match="was not written by mountproof"):
        folder.ReportFolder(earlier).check()


def test_only_our_own_files_are_removed(earlier, tmp_path):
    outside = tmp_path / "outside.txt"
    theirs = [earlier / "notes.txt", earlier / "evidence/WV-007/1/notes.txt", outside]
    for path in theirs:
        path.write_text("mine")
    ledger = earlier / ".mountproof"
    ledger.write_text(json.dumps([*json.loads(ledger.read_text()), "../../outside.txt"]))
    assert certify(tmp_path, *REFERENCE, *TWO_SCENARIOS).status == 0
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    assert not (earlier / "evidence/WV-007/1/result.json").exists()


def test_a_file_of_somebody_else_is_not_overwritten(tmp_path):
    theirs = tmp_path / "reports" / NAME / "report.html"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    run = certify(tmp_path, *REFERENCE)
    assert (run.status, theirs.read_text()) == (2, "mine")
    assert str(theirs) in run.output


@pytest.mark.parametrize("surviving_writes", range(5))
def test_a_write_that_fails_leaves_no_certificate(earlier, monkeypatch, surviving_writes):
    files = {
        "junit.xml": b"new",
        "evidence/a": b"new",
        "report.html": b"",
        "certificate.json": b"{}",
    }
    monkeypatch.setattr(folder, "_render", lambda record: files)
    budget, write = iter(range(surviving_writes)), Path.write_bytes

    def write_until_the_disk_is_full(path, content):
        if next(budget, None) is None:
            write(path, content[:1])
            raise OSError("No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_until_the_disk_is_full)
    with pytest.raises(OSError, match="No space"):
        folder.ReportFolder(earlier).publish(None)
    if surviving_writes == 0:
        assert verify.run(earlier, ["core"], [], allow_scripted=False) == 0
    else:
        assert not (earlier / "certificate.json").exists()


def test_writers_take_turns(tmp_path, monkeypatch):
    names = [f"evidence/{number}" for number in range(50)]
    monkeypatch.setattr(folder, "_render", lambda text: dict.fromkeys(names, text))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(folder.ReportFolder(tmp_path).publish, [b"a", b"b", b"c", b"d"] * 3))
    assert len({(tmp_path / name).read_bytes() for name in names}) == 1


def test_two_runs_at_once_do_not_collide(tmp_path):
    arguments = (f"--backend={NAME}", "--runtime=container", "-m", "core", "-n0")
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: certify(tmp_path, *arguments), range(2)))
    assert [run.status for run in runs] == [0, 0]
    assert mountproof("verify", tmp_path / "reports" / NAME).returncode == 0
