"""A vendor's own feature files and steps, from a folder outside the checkout."""

import shutil
import sys

import pytest

from mountproof.cli import main
from tests.harness.backends import LOCALLY
from tests.support import ROOT, certify, mountproof

FEATURE = "features/teardown.feature"
OWN = ("--features=features", "--steps=steps.py")
QUICK = ("--timeout-scale=0.2", *LOCALLY)


@pytest.fixture
def vendor(tmp_path):
    return shutil.copytree(ROOT / "examples/own-scenario", tmp_path / "a vendor's földer")


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_it_passes_on_the_reference_and_is_in_the_certificate(vendor):
    text = (vendor / FEATURE).read_bytes()
    (vendor / FEATURE).write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    run = certify(vendor, "--backend", vendor, "-m", "own", *LOCALLY)
    assert (run.status, run.requirements("passed")) == (0, {"ACME-001"}), run.output
    assert (run.reports / "acme/evidence/ACME-001/1/journal.jsonl").exists()
    assert mountproof("verify", run.reports / "acme", "--require=own").returncode == 0


def test_it_fails_on_a_mutant_and_its_rerun_line_repeats_that(vendor):
    backend = "--backend=reference-datawarp+leaks-after-failure"
    run = certify(vendor, backend, *OWN, "-m", "acme-001", *QUICK, cwd=vendor)
    assert (run.status, run.requirements("failed")) == (1, {"ACME-001"}), run.output
    assert f" {FEATURE}:14" in run.output
    assert " ".join(OWN) in run.output.partition("Rerun")[2]


def test_it_gets_the_laws(vendor):
    backend = "--backend=reference-datawarp+no-unmount"
    run = certify(vendor, backend, *OWN, "-m", "own", *QUICK, cwd=vendor)
    assert run.scenarios("failed")[0]["laws"] == ["DW-100"]


def test_it_counts_for_the_gate_and_changes_no_standard_verdict(tmp_path):
    (tmp_path / "own.feature").write_text(
        "Feature: F\n@X-1\nRule: R\nSource: us\nScenario: S\n"
        "Given the node has run a job on a fixed disk\nThen it breaks\n"
    )
    (tmp_path / "steps.py").write_text(
        "from mountproof.authoring import Nonconformance, fixture, then\n"
        "@then('it breaks')\ndef breaks(context):\n"
        "    raise Nonconformance('no slot', str(context.call('slots').slots))\n"
        "@fixture\ndef history(): raise SystemError('only for our own scenarios')\n"
    )
    chosen = ["--backend=reference-winvolume", "-m", "diagnostics or own", "-n2", *LOCALLY]
    own = ["--features=own.feature", "--steps=steps.py"]
    without = certify(tmp_path, *chosen).certificate()["profiles"]
    run = certify(tmp_path, *chosen, *own, cwd=tmp_path)
    assert without["diagnostics"] == "certified"
    assert (run.status, run.certificate()["profiles"]) == (1, without | {"own": "failed"})


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        (FEATURE, "@ACME-001", "@DW-001", f"{FEATURE}:7: the id DW-001 clashes"),
        (FEATURE, "@ACME-001", "@WV-900", "which owns the prefix WV"),
        (FEATURE, "@ACME-001", "@ACME-001 @core", "always have the profile own"),
        (FEATURE, "@ACME-001", "", f"{FEATURE}:7: its Rule needs one id"),
        (FEATURE, "@ACME-001", "@acme-001", "in capitals, such as @ACME-001; it has @acme-001"),
        (FEATURE, "Source:", "source:", "needs a line that starts with `Source:`"),
        (FEATURE, "      Then the", "      then the", "keywords start with a capital"),
        (FEATURE, "runs and fails", "Runs and fails", "(did you mean `the job runs and fails`?)"),
        (FEATURE, "runs and fails", "runs and flails", f"{FEATURE}:13: 0 definitions match"),
        (FEATURE, "      Then the", "      Thne the", f"{FEATURE}:13: this is not Gherkin"),
        (FEATURE, "Feature:", "# Feature:", f"{FEATURE}:4: this is not Gherkin"),
        (FEATURE, "Then the job runs and fails", "When a job is submitted with:", "a docstring"),
        (FEATURE, "exit 1", "#" * 2**20, "larger than the limit of 1 MiB"),
        ("steps.py", "import Context", "import Missing, Context", "steps.py:3: ImportError"),
        ("steps.py", "def has_served", "df has_served", "steps.py:7: SyntaxError"),
        ("steps.py", "\n\n@then(", '\n\n@then("the job is rejected")\n@then(', "defined twice"),
        ("backend.toml", '["features"]', '["absent"]', "absent: no such file or folder"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_broken_is_bad_usage_with_its_cause(
    vendor, monkeypatch, capsys, name, old, new, cause
):
    edit(vendor / name, old, new)
    monkeypatch.chdir(vendor)
    monkeypatch.setattr("sys.path", [*sys.path])
    assert main(["lint", "backend.toml"]) == 2
    assert cause in "".join(capsys.readouterr())


def test_certify_refuses_what_the_lint_does(vendor):
    (vendor / FEATURE).write_text((vendor / FEATURE).read_text(), "utf-16")
    run = certify(vendor, "--backend=backend.toml", cwd=vendor)
    assert (run.status, f"{FEATURE}:1: not UTF-8" in run.output) == (2, True), run.output


@pytest.mark.parametrize("arguments", [[FEATURE], ["features", "--suite=datawarp", OWN[1]]])
def test_the_lint_finds_the_suite_and_the_steps(vendor, arguments):
    done = mountproof("lint", *arguments, cwd=vendor)
    assert (done.returncode, done.stdout) == (0, "The features and steps are clean.\n")
