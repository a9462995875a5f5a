"""`compare` names what changed between two runs, and puts several on one page."""

import json
import re
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

from mountproof.cli import main
from tests.harness.backends import LOCALLY
from tests.support import ROOT, certify

GOOD, BAD = "reference-winvolume", "reference-winvolume+needs-volume-name"
FORMAT_1 = ROOT / "tests/stored/format-1"
MARKUP = '"><script>alert(1)</script>\x1b[2J\n::error::'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    backends = [f"--backend={name}" for name in (GOOD, BAD)]
    selection = ("-m", "core or WV-002 or WV-027")
    return certify(tmp_path_factory.mktemp("compare"), *backends, *selection, *LOCALLY)


@pytest.fixture
def reports(run, tmp_path):
    return shutil.copytree(run.reports, tmp_path / "café #1")


@pytest.fixture
def compare(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main(["compare", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return call


def listed(output, heading):
    section = output.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    return set(re.findall(r"^- (\w+-\d+):", section, re.M))


def edit(directory, **members):
    """Changes the first scenario of WV-001."""
    path = directory / "certificate.json"
    certificate = json.loads(path.read_text())
    certificate["backend"] |= members.pop("backend", {})
    next(each for each in certificate["scenarios"] if each["requirement"] == "WV-001").update(
        members
    )
    path.write_text(json.dumps(certificate))


def elements(page):
    found = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attrs):
            found.append((tag, dict(attrs)))

    Parser().feed(page.read_text())
    return found


def test_it_names_exactly_what_a_mutant_breaks(run, compare, tmp_path):
    broken = run.requirements("failed", BAD)
    assert broken
    assert run.requirements("passed", BAD) - broken
    status, output = compare(run.reports / GOOD, run.reports / BAD)
    assert (status, listed(output, "Newly fails")) == (1, broken)
    status, output = compare(run.reports / BAD, run.reports / GOOD / "certificate.json")
    assert (status, listed(output, "Newly passes")) == (0, broken)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ({}, {}, 0),
        ({}, {"outcome": "failed", "known_failure": "accepted"}, 1),
        ({}, {"outcome": "failed", "advisory": True}, 0),
        ({}, {"outcome": "not-applicable"}, 1),
        ({}, {"outcome": "error"}, 3),
        ({}, {"outcome": "not-run"}, 3),
        ({}, {"name": "Another scenario"}, 3),
        ({"outcome": "not-run"}, {"outcome": "failed"}, 0),
        ({"outcome": "failed"}, {"outcome": "failed"}, 0),
    ],
)
def test_only_a_lost_pass_fails_the_gate(reports, compare, tmp_path, before, after, status):
    later = shutil.copytree(reports, tmp_path / "later")
    edit(reports / GOOD, **before)
    edit(later / GOOD, **after)
    given, output = compare(reports, later)
    assert (given, "WV-001" in output) == (status, before != after)


def test_a_backend_that_is_missing_later_has_no_verdict(run, reports, compare):
    shutil.rmtree(reports / GOOD)
    status, output = compare(run.reports, reports)
    assert (status, "no later run" in output) == (3, True)


def test_format_1_is_compared_with_format_2(run, compare):
    assert compare(FORMAT_1, run.reports / GOOD)[0] == 0
    status, output = compare(run.reports / GOOD, FORMAT_1)
    assert status == 3
    assert listed(output, "Passed before, and now has no verdict") == (
        run.requirements("passed", GOOD) - {"WV-002", "WV-027"}
    )


def test_each_cell_links_to_its_evidence(run, reports, compare, tmp_path):
    page = tmp_path / "site/index.html"
    assert compare(reports / GOOD, reports / BAD, FORMAT_1, "--page", page)[0] == 0
    links = [values["href"].partition("#") for tag, values in elements(page) if tag == "a"]
    ran = {each["requirement"] for each in run.scenarios("passed", GOOD)}
    assert len(links) == 2 * len(ran) + 2
    for path, _, anchor in links:
        target = (page.parent / unquote(path)).read_text()
        assert (f'id="{anchor}"' if anchor else '"outcome": "passed"') in target
    failed = re.findall(r'#(\w+-\d+)/\d+"[^>]*><span class="badge failed">', page.read_text())
    assert set(failed) == run.requirements("failed", BAD)


def test_a_backends_text_stays_text(run, reports, compare, tmp_path):
    texts = {"message": f"{MARKUP}\ud800", "evidence": f"javascript:{MARKUP}"}
    edit(reports / GOOD, outcome="failed", backend={"version": MARKUP}, **texts)
    status, output = compare(run.reports / GOOD, reports / GOOD)
    assert (status, "\x1b" in output, "\n::" in output) == (1, False, False)
    edit(reports / GOOD, backend={"name": MARKUP})
    assert compare(reports)[0] == 0
    page = tmp_path / "compare.html"
    assert "&lt;script&gt;" in page.read_text()
    assert "script" not in dict(elements(page))
    assert all(it["href"].startswith("caf%C3%A9") for tag, it in elements(page) if tag == "a")


def test_it_replaces_only_its_own_page(reports, compare, tmp_path):
    assert [compare(reports)[0], compare(reports)[0]] == [0, 0]
    (tmp_path / "compare.html").write_text("mine")
    assert compare(reports)[0] == 2
    assert (tmp_path / "compare.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("path", "cause"),
    [("absent", "No such file"), (ROOT / "docs", "no certificate.json"), (__file__, "not a cert")],
)
def test_what_is_no_report_is_named(run, compare, path, cause):
    status, output = compare(run.reports / GOOD, path)
    assert (status, cause in output, str(path) in output) == (2, True, True)
