"""A backend's text stays text, and secrets stay out, in every report."""

import json
import os
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from mountproof.base.text import conceal
from tests.harness.backends import LOCALLY, TWO_SCENARIOS, misbehaving
from tests.support import certify

MARKUP = "<script>alert(1)</script> ]]> &"
ESCAPES = (r"\x1b[31m\x00\x07\u202e", r"\udcff")
each_backend = pytest.mark.parametrize("backend", ["hostile", "hostile-error"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("text")
    leaky = misbehaving(
        directory, "leak", options={"api_token": "opt-s3cr3t"}, pass_env=["LICENCE_KEY", "SITE"]
    )
    backends = [misbehaving(directory, "hostile"), misbehaving(directory, "hostile-error"), leaky]
    variables = {"LICENCE_KEY": "env-s3cr3t", "SITE": "passed-on", "CLOUD_LOGIN": "not-passed-on"}
    return certify(directory, *backends, *TWO_SCENARIOS, *LOCALLY, env=os.environ | variables)


def must_be_shown_as_text(text):
    assert all(part in text for part in (MARKUP, *ESCAPES))
    assert not re.search("[\x00\x07\x1b\u202e]", text)


def test_in_the_terminal(run):
    must_be_shown_as_text(run.output)
    assert not re.search(r"^\s*::error", run.output, re.M)


def test_no_marker_reaches_a_ci_log(run):
    summaries = [path.read_text() for path in run.reports.glob("hostile*/summary.md")]
    assert len(summaries) == 2
    for text in (run.output, *summaries):
        assert r"\x23#[error]x" in text
        assert not re.search(r"##\w*\[|section_start:", text)


@each_backend
def test_in_html(run, backend):
    page = Page((run.reports / backend / "report.html").read_text())
    must_be_shown_as_text(page.text)
    assert not page.tags & {"script", "link", "img"}


@each_backend
def test_in_xml(run, backend):
    root = ElementTree.parse(run.reports / backend / "junit.xml")
    must_be_shown_as_text(root.find(".//testcase/*").get("message"))


@each_backend
def test_in_markdown(run, backend):
    markdown = (run.reports / backend / "summary.md").read_text()
    page = Page(MarkdownIt("commonmark").enable("table").render(markdown))
    must_be_shown_as_text(page.text)
    assert not page.tags & {"script", "a"}


@each_backend
def test_in_json(run, backend):
    must_be_shown_as_text(run.certificate(backend)["scenarios"][0]["message"])
    features = json.loads((run.reports / backend / "cucumber.json").read_text())
    results = [step["result"] for f in features for s in f["elements"] for step in s["steps"]]
    must_be_shown_as_text(next(r["error_message"] for r in results if r["status"] == "failed"))


def test_secrets_reach_no_report(run):
    files = [path for path in (run.reports / "leak").rglob("*") if path.is_file()]
    everything = run.output + "".join(path.read_text() for path in files)
    assert "s3cr3t" not in everything
    assert "keykeykey" not in everything
    assert set(re.findall(r"_SECRET': '([^']*)'", everything)) == {"[secret]"}


@pytest.mark.parametrize("cut", range(4))
def test_a_secret_stays_hidden_where_a_log_was_cut(cut):
    key = ["-----BEGIN PRIVATE KEY-----", "k" * 64, "k" * 40 + "==", "-----END PRIVATE KEY-----"]
    for part in (key[cut:], key[:cut], ["kk-one", "kk-two"][cut:]):
        assert "kk" not in conceal("\n".join(part), ["kk-one\nkk-two"])


def test_a_driver_gets_only_the_variables_that_are_allowed(run):
    log = (run.reports / "leak/evidence/WV-001/1/driver.log").read_text()
    assert "'SITE': 'passed-on'" in log
    assert "CLOUD_LOGIN" not in log
    assert f"'HOME': '{os.environ['HOME']}'" not in log
