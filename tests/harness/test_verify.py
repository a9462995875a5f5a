"""`verify` accepts what mountproof wrote, and names each kind of tampering."""

import json
import shutil

import jsonschema
import pytest

from mountproof import __version__
from mountproof.base.package import digest
from mountproof.cli import main
from mountproof.report.certificate import seal_of
from tests.harness.backends import LOCALLY
from tests.support import ROOT, certify

GOOD, BAD = "reference-winvolume", "reference-winvolume+needs-volume-name"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    backends = [f"--backend={name}" for name in (GOOD, BAD)]
    return certify(tmp_path_factory.mktemp("verify"), *backends, "-m", "core", *LOCALLY)


@pytest.fixture
def reports(run, tmp_path):
    return shutil.copytree(run.reports, tmp_path / "moved elsewhere")


@pytest.fixture
def verify(capsys):
    def call(*arguments):
        status = main(["verify", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return call


def edit(directory, change, reseal):
    path = directory / "certificate.json"
    certificate = json.loads(path.read_text())
    change(certificate)
    if reseal:
        certificate["seal"] = seal_of(certificate)
    path.write_text(json.dumps(certificate))


def pass_everything(certificate):
    certificate["profiles"]["core"] = "certified"
    for scenario in certificate["scenarios"]:
        if scenario["outcome"] == "failed":
            scenario["outcome"] = "passed"


def drop_failures(certificate):
    certificate["profiles"]["core"] = "certified"
    certificate["scenarios"] = [s for s in certificate["scenarios"] if s["outcome"] != "failed"]


def drop_failures_and_their_evidence(certificate):
    failed = tuple(s["evidence"] for s in certificate["scenarios"] if s["outcome"] == "failed")
    digests = certificate["digests"]
    digests["evidence"] = {k: v for k, v in digests["evidence"].items() if not k.startswith(failed)}
    drop_failures(certificate)


def call_failures_advisory(certificate):
    certificate["profiles"]["core"] = "certified"
    for scenario in certificate["scenarios"]:
        scenario["advisory"] |= scenario["outcome"] == "failed"


def test_a_fresh_certificate_is_accepted(reports, verify):
    status, output = verify(reports / GOOD / "certificate.json")
    assert (status, output.split()[0]) == (0, "ACCEPTED")
    assert "Self-attested" in output


def test_certificates_follow_the_published_schema(run):
    schema = json.loads((ROOT / "docs/reference/certificate.schema.json").read_text())
    jsonschema.validate(run.certificate(BAD), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**run.certificate(BAD), "profiles": {"core": "fine"}}, schema)


@pytest.mark.parametrize("reseal", [False, True])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (pass_everything, "an outcome was edited: WV-001"),
        (drop_failures, "a scenario is missing: none owns the evidence"),
        (drop_failures_and_their_evidence, "a scenario is missing, or was altered: WV-001"),
        (call_failures_advisory, "or was altered: WV-001"),
        (lambda c: c["profiles"].update(core="certified"), "its scenarios make it failed"),
    ],
)
def test_a_failure_cannot_be_edited_away(reports, verify, change, cause, reseal):
    edit(reports / BAD, change, reseal)
    status, output = verify(reports / BAD)
    assert status == 1
    assert cause in output


def test_any_other_edit_breaks_the_seal(reports, verify):
    edit(reports / GOOD, lambda c: c["backend"].update(version="9"), reseal=False)
    assert verify(reports / GOOD)[0] == 1
    assert "does not match its seal" in verify(reports / GOOD)[1]


@pytest.mark.parametrize(("version", "status"), [(__version__, 1), ("0.1.0", 1), ("99.0", 0)])
def test_a_certificate_of_edited_feature_files_is_refused(reports, verify, version, status):
    def as_if_edited(certificate):
        certificate["mountproof"] = version
        certificate["digests"]["scenarios"] = "sha256:" + "0" * 64

    edit(reports / GOOD, as_if_edited, reseal=True)
    cause = "other feature files" if status else "a release that this one does not know"
    found, output = verify(reports / GOOD)
    assert (found, cause in output) == (status, True), output


def test_changed_and_missing_evidence_is_named(reports, verify):
    (reports / GOOD / "evidence/WV-001/1/journal.jsonl").write_text("{}")
    (reports / GOOD / "evidence/WV-001/2/result.json").unlink()
    status, output = verify(reports / GOOD)
    assert status == 1
    assert "evidence/WV-001/1/journal.jsonl was changed" in output
    assert "evidence/WV-001/2/result.json is missing" in output


def test_evidence_is_never_read_from_outside_the_folder(reports, verify):
    name = "evidence/WV-001/1/protocol.log"

    def point_outside(certificate):
        evidence = certificate["digests"]["evidence"]
        evidence["../copy"] = evidence[name]

    shutil.copy(reports / GOOD / name, reports / "copy")
    edit(reports / GOOD, point_outside, reseal=True)
    assert "the evidence ../copy is missing" in verify(reports / GOOD)[1]


@pytest.mark.parametrize(
    ("backend", "arguments", "cause"),
    [
        (BAD, [], "core is not certified: it is failed"),
        (
            GOOD,
            ["--require=core", "--require=Volumes"],
            "volumes is not certified: it is incomplete",
        ),
        (GOOD, ["--require=staging"], "it has no profile staging"),
    ],
)
def test_required_profiles_must_be_certified(reports, verify, backend, arguments, cause):
    status, output = verify(reports / backend, *arguments)
    assert status == 1
    assert cause in output


def test_a_copy_with_other_line_ends_and_a_bom_is_accepted(reports, verify):
    for path in (reports / GOOD).rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    certificate = reports / GOOD / "certificate.json"
    certificate.write_bytes(b"\xef\xbb\xbf" + certificate.read_bytes())
    assert verify(certificate)[0] == 0


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        ('{"format": 1, "sui', 1, "not a certificate"),
        ("[]", 1, "not a certificate"),
        ("[" * 100_000, 1, "not a certificate"),
        (" " * (16 * 2**20 + 1), 1, "larger than the limit"),
        ('{"format": 3}', 2, "needs a newer mountproof"),
    ],
    ids=["cut off", "a list", "nested", "huge", "newer"],
)
def test_what_is_no_certificate_gets_a_message(tmp_path, verify, content, status, cause):
    (tmp_path / "certificate.json").write_text(content)
    assert verify(tmp_path)[0] == status
    assert cause in verify(tmp_path)[1]


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*/")), ids=lambda path: path.name)
def test_certificates_of_every_released_format_are_accepted(verify, stored):
    status, output = verify(stored, "--require=diagnostics")
    assert status == 0, output


def script_the_first(directory, **changes):
    """As a run would have left it, with evidence and digest to match."""

    def change(certificate):
        scenario = next(it for it in certificate["scenarios"] if it["evidence"])
        name = f"{scenario['evidence']}/result.json"
        result = json.dumps(json.loads((directory / name).read_text()) | {"scripted": True})
        (directory / name).write_text(result)
        certificate["digests"]["evidence"][name] = digest(result.encode())
        scenario["scripted"] = changes.pop("scripted", True)
        certificate.update(changes)

    edit(directory, change, reseal=True)


def test_a_scripted_result_is_accepted_only_when_allowed(reports, verify):
    script_the_first(reports / GOOD)
    status, output = verify(reports / GOOD)
    assert (status, "add --allow-scripted" in output) == (1, True)
    assert verify(reports / GOOD, "--allow-scripted")[0] == 0


def test_format_1_was_accepted_with_scripted_results_and_still_is(reports, verify):
    script_the_first(reports / GOOD, format=1)
    assert verify(reports / GOOD)[0] == 0


def test_hiding_that_a_result_was_scripted_is_an_edit(reports, verify):
    script_the_first(reports / GOOD, scripted=False)
    status, output = verify(reports / GOOD)
    assert (status, "its evidence says passed (scripted)" in output) == (1, True)
