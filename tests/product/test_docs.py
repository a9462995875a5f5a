"""The docs are true: their commands run, their links lead somewhere, their tables are current."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from mountproof.base.limits import Wait
from mountproof.catalog.backend import find_backend, shipped_backends
from mountproof.commands import reference
from mountproof.config.backend_file import BackendFile, BuildTable
from tests.support import ROOT, mountproof

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def transcript(page):
    return [
        line[2:]
        for text in blocks(page, "console")
        for line in text.splitlines()
        if line[:2] == "$ "
    ]


def shipped_certify_commands():
    """Those that need only shipped backends and scenarios, wherever a page shows them."""
    pattern = r"(?:mountproof certify|tox -e conformance --) (--backend [^`#\n|]*)"
    found = {match.strip() for page in PAGES for match in re.findall(pattern, page.read_text())}
    for arguments in sorted(found):
        names = re.findall(r"--backend ([^\s+]+)", arguments)
        if all(name in shipped_backends() for name in names) and "--features" not in arguments:
            yield arguments


@pytest.mark.parametrize("page", list(filter(transcript, PAGES)), ids=name_of)
def test_a_pages_transcript_runs_as_shown(tmp_path, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command in transcript(page):
        status = re.search(r"# exit (\d)", command)
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == (int(status[1]) if status else 0), (command, done)


@pytest.mark.parametrize("arguments", list(shipped_certify_commands()))
def test_a_command_for_a_real_backend_selects_scenarios(arguments):
    """The tests of each backend run it; here it is enough that the command is right."""
    done = mountproof("certify", *shlex.split(arguments), "--collect-only", "-q")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "::test_" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_generated_pages_are_current():
    stored = {path.name: path.read_text() for path in ROOT.glob("docs/reference/*")}
    stale = [name for name, text in reference.pages().items() if stored.pop(name, None) != text]
    assert stale + list(stored) == [], "run `tox -e docs`"


def test_the_table_of_waits_is_the_one_in_use():
    rows = re.findall(r"^\| (\d+) \| (.*) \|$", (ROOT / "docs/limits.md").read_text(), re.M)
    assert [(int(seconds), purpose) for seconds, purpose in rows] == [wait.value for wait in Wait]


def test_every_key_of_backend_toml_is_documented_and_the_example_loads(tmp_path):
    text = (ROOT / "docs/certify.md").read_text() + (ROOT / "docs/runtimes.md").read_text()
    keys = [*BackendFile.model_fields, *BuildTable.model_fields]
    assert [key for key in keys if not re.search(rf"`\[?{key}\]?`", text)] == []
    (tmp_path / "backend.toml").write_text(blocks(ROOT / "docs/certify.md", "toml")[0])
    assert find_backend(str(tmp_path), tmp_path).profiles == ["core", "staging"]
