"""What is printed stays text, and a reader that leaves early, as `| head` does, costs nothing."""

import os
import subprocess

import pytest

from mountproof.base.console import complain, inform, say
from tests.harness.backends import LOCALLY, TWO_SCENARIOS
from tests.support import MOUNTPROOF


def test_a_closed_pipe_leaves_the_gates_status(tmp_path):
    backend = "reference-winvolume+needs-volume-name"
    command = [*MOUNTPROOF, "certify", "--backend", backend, *TWO_SCENARIOS, *LOCALLY]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = subprocess.run(
            command, cwd=tmp_path, env=buffered, stdout=pipe, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (1, "")
    assert "**WV-001** failed" in (tmp_path / "reports" / backend / "summary.md").read_text()


@pytest.mark.parametrize("write", [say, inform, complain])
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a ##[error]b ##[group]c", r"a \x23#[error]b \x23#[group]c"),
        ("###[add-mask]b", r"#\x23#[add-mask]b"),
        ("a #\u200b#\u00ad[error]", "a \\x23\u200b#\u00ad[error]"),
        ("a ##VSO[task.complete]", r"a \x23#VSO[task.complete]"),
        ("a ##teamcity[buildProblem]", r"a \x23#teamcity[buildProblem]"),
        ("a\n::error::b", "a\n\\x3a:error::b"),
        ("a\r\n \t\u00a0::stop-commands::b", "a\n \t\u00a0\\x3a:stop-commands::b"),
        ("a\r::error::b", r"a\r::error::b"),
        ("a section_end:1:b\r\x1b[0K", r"a section_end\x3a1:b\r\x1b[0K"),
        ("## a [b] #BB std::map [::1]", "## a [b] #BB std::map [::1]"),
    ],
)
def test_what_a_ci_system_would_obey_is_shown_as_an_escape(capsys, write, text, shown):
    write(text)
    assert "".join(capsys.readouterr()).removeprefix("mountproof: ") == shown + "\n"
