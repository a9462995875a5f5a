"""`doctor` fails exactly when the default run lacks something."""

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
