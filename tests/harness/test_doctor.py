"""`doctor` fails exactly when the default run lacks something."""

import sys

import pytest

from mountproof.backends.wine import tools as wine_tools
from mountproof.commands import doctor
from mountproof.fakes.batch import needs


@pytest.mark.parametrize(("tools", "status"), [(wine_tools, 0), (needs, 3)])
def test_without_docker_only_what_the_references_need_counts(monkeypatch, capsys, tools, status):
    monkeypatch.setattr(doctor, "why_no_containers", lambda: "no Docker engine answers")
    monkeypatch.setattr(tools, "missing", lambda: ["install the tool"])
    assert doctor.run() == status
    assert "install the tool" in capsys.readouterr().out


def test_a_python_that_cannot_start_programs_is_found_out(monkeypatch, capsys, tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho NotImplementedError: setsid >&2\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(doctor, "shipped_suites", list)
    monkeypatch.setattr(doctor, "all_shipped", list)
    assert doctor.run() == 3
    assert "has died: NotImplementedError: setsid" in capsys.readouterr().out
