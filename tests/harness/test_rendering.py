"""What the reports of one small run say, and what becomes of them when they are damaged."""

import json
import shutil

import pytest

from mountproof.commands import verify
from mountproof.report.folder import set_aside
from tests.harness.backends import LOCALLY, TWO_SCENARIOS, write_backend
from tests.support import certify

FAILING = "reference-winvolume+needs-volume-name"
CANNOT_STOP = """
from mountproof.backends.reference_winvolume.driver import ReferenceDriver
from mountproof.driver import DriverError, serve

class CannotStop(ReferenceDriver):
    def stop(self):
        raise DriverError("it will not stop")

serve(CannotStop())
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("rendering")
    stubborn = write_backend(directory, "stubborn", driver=["{python}", "-Sc", CANNOT_STOP])
    backends = [f"--backend={FAILING}", stubborn]
    return certify(directory, *backends, "--timeout-scale=7", *TWO_SCENARIOS, *LOCALLY)


@pytest.fixture
def folder(run, tmp_path):
    return shutil.copytree(run.reports / FAILING, tmp_path / FAILING)


def test_the_command_for_a_rerun_keeps_the_scale(run):
    rerun = run.output.partition("Rerun")[2].splitlines()[0]
    assert f"--backend {FAILING} --runtime process " in rerun
    assert rerun.endswith(" --timeout-scale 7.0 -m WV-001")


def test_cucumber_tells_an_error_after_the_last_step_from_a_failure(run):
    features = json.loads((run.reports / "stubborn/cucumber.json").read_text())
    hooks = [hook for f in features for s in f["elements"] for hook in s.get("after", ())]
    assert [hook["result"]["error_message"][:6] for hook in hooks] == ["error:"] * 2


def test_reports_are_set_aside_although_one_was_taken_away(folder):
    (folder / "junit.xml").unlink()
    set_aside(folder.parent, [FAILING])
    assert {path.suffix for path in folder.glob("[!.]*.*")} == {".withdrawn"}


def test_evidence_that_links_to_itself_is_missing(folder, capsys):
    result = folder / "evidence/WV-001/1/result.json"
    result.unlink()
    result.symlink_to(result.name)
    assert verify.run(folder, [], [], allow_scripted=False) == 1
    assert "evidence/WV-001/1/result.json is missing" in capsys.readouterr().out
