"""From the results of scenarios to verdicts, samples and figures."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.recall import NoVerdict
from benchmarks.recall.changes import changes_to
from benchmarks.recall.judge import Attempt, Judge, Verdict, most_varied_first, weigh
from benchmarks.recall.report import EXCUSED, Excuse, read_excuses, report
from benchmarks.recall.sampling import sample

PASSED = {"outcome": "passed"}
FAILED = {"outcome": "failed"}
ERROR = {"outcome": "error"}
STARVED = ERROR | {"message": "the machine is too busy for a verdict"}


@pytest.fixture
def changes(tmp_path):
    (tmp_path / "node.py").write_text(f"print{tuple(range(20))}")
    return changes_to(tmp_path)


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([], ["a"]),
        ([PASSED], "survived"),
        ([{"outcome": "not-applicable"}], "survived"),
        ([PASSED | {"traceback": True}], "survived"),
        ([FAILED], ["a"]),
        ([FAILED, FAILED], "caught"),
        ([FAILED, PASSED], "survived"),
        ([FAILED | {"traceback": True}], "crashed"),
        ([FAILED, FAILED | {"traceback": True}], "crashed"),
        ([ERROR, ERROR], "crashed"),
        ([ERROR, FAILED], "crashed"),
        ([STARVED, STARVED, FAILED], ["a"]),
    ],
)
def test_what_a_scenarios_results_amount_to(results, expected):
    state = weigh(["a"], [Attempt(scenario="a", **result) for result in results])
    assert getattr(state, "outcome", state) == expected


def test_a_resumed_change_goes_on_after_what_passed():
    assert weigh(["a", "b", "c"], [Attempt(scenario="a", **PASSED)]) == ["b", "c"]


def test_scenarios_that_add_lines_come_first_and_none_is_lost():
    reached = {"a": {"1", "2"}, "b": {"1", "2", "3"}, "c": {"4"}, "d": {"1"}}
    assert most_varied_first(reached) == ["b", "c", "a", "d"]


class Machine:
    """Stands in for a snapshot. Each changed run fails slowly; the unchanged ones as told."""

    def __init__(self, control=0, reached=("node.py:1",), unchanged=0):
        self.control, self.reached, self.unchanged = control, reached, unchanged

    def certify(self, reference, change, scenarios, log):
        if scenarios and not change:
            return self.unchanged, ""
        result = FAILED if change else PASSED
        attempt = Attempt(scenario="a", seconds=30, reached=self.reached, **result)
        with log.open("a") as file:
            print(attempt.model_dump_json(), file=file)
        return 1 if change else self.control, ""


@pytest.mark.parametrize(
    ("machine", "reason"),
    [
        (Machine(control=1), "does not pass unchanged"),
        (Machine(reached=()), "did not run the copy"),
        (Machine(unchanged=1), "too busy"),
    ],
)
def test_nothing_is_caught_without_a_sound_control(tmp_path, changes, machine, reason):
    with pytest.raises(NoVerdict, match=reason):
        Judge(machine, "batch", tmp_path).verdict(changes[0])
    assert Judge(Machine(), "batch", tmp_path).verdict(changes[0]).outcome == "caught"


@pytest.mark.parametrize("jobs", [1, 7])
def test_sampling_goes_on_past_crashes_and_no_further(changes, jobs):
    def judge(change):
        return Verdict(outcome="crashed" if changes.index(change) % 3 else "caught", detail="")

    with ThreadPoolExecutor(jobs) as pool:
        judged = [change for task in sample(changes, 5, judge, pool) for change, _ in task.result()]
    assert sorted(map(changes.index, judged)) == list(range(13))


def test_only_a_survivors_excuse_moves_the_adjusted_figure(changes, capsys):
    outcomes = ["survived"] * 2 + ["caught"] * 9 + ["crashed"] * 4
    judged = [(changes[at], Verdict(outcome=it, detail="")) for at, it in enumerate(outcomes)]
    excuse = Excuse(reason="no user could tell", why="It is only a log.")
    assert not report("batch", judged, {changes[2].id: excuse})
    assert report("batch", judged, {changes[0].id: excuse})
    assert "raw 9/11 = 81.8%, adjusted 9/10 = 90.0%; 4 crashes" in capsys.readouterr().out


def test_an_excuse_needs_one_of_the_two_reasons(tmp_path):
    (tmp_path / "excused.toml").write_text(EXCUSED.read_text())
    read_excuses(tmp_path / "excused.toml")
    (tmp_path / "excused.toml").write_text('[a]\nreason = "too hard"\nwhy = "It is."')
    with pytest.raises(ValueError, match="no source forbids it"):
        read_excuses(tmp_path / "excused.toml")
