"""Which changes there are, and what names them."""

import pytest

from benchmarks.recall.changes import changes_to, shuffled
from tests.support import ROOT


@pytest.fixture
def changes(tmp_path):
    def of(source, file="node.py"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(source)
        return changes_to(tmp_path)

    return of


@pytest.mark.parametrize(
    "source",
    [
        '"A docstring."',
        'size: Literal["a", 1]',
        "TYPE_CHECKING = False\nif TYPE_CHECKING:\n    Answer = list[1]",
        "mutant.choose(options, Node)",
        "def choose(options):\n    return 'mutant' in options",
    ],
)
def test_what_never_executes_or_only_selects_a_mutant_is_left_alone(changes, source):
    assert changes(source) == []


@pytest.mark.parametrize("file", ["mutants/core.py", "job_mutants.py", "registry.py"])
def test_our_own_mutants_are_left_alone(changes, file):
    assert changes("SIZE = 1", file) == []


def test_constants_and_the_arguments_of_a_chosen_class_are_changed(changes):
    assert {change.source() for change in changes("A = 1\nchoose(o, Node)(A)\n")} == {
        "A = None\nchoose(o, Node)(A)\n",
        "A = 2\nchoose(o, Node)(A)\n",
        "A = 1\nchoose(o, Node)(None)\n",
    }


def test_an_id_outlasts_edits_elsewhere_and_tells_twins_apart(changes):
    source = "def f():\n    return 1 + 1\n"
    before = [change.id for change in changes(source)]
    after = [change.id for change in changes("def e():\n    return 1 + 1\n" + source)]
    assert after[3:] == before
    assert len(set(after)) == 6


def test_a_change_knows_its_whole_statement_but_not_the_body_below(changes):
    found = changes("if a < b:\n    return [\n        1,\n    ]\n")
    assert [(it.line, list(it.statement), it.diff()) for it in found] == [
        (1, [1], "if a <{+=+} b:"),
        (3, [2, 3, 4], "[-1-]{+2+},"),
    ]


def test_the_seed_alone_decides_the_order():
    found = changes_to(ROOT / "backends/reference_winvolume")
    assert shuffled(found, "a") == shuffled(found[::-1], "a") != shuffled(found, "b")
