import pytest

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.api.filters import compile_filter
from mountproof.fakes.batch.api.messages import Job

JOB = Job(
    name="projects/demo/locations/us-central1/jobs/j",
    priority=5,
    labels={"job-id": "x", "user-id": "u"},
    status={"state": "RUNNING"},
    create_time={"seconds": 1_000_000_000},
)


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        (" ", True),
        ('(labels."job-id" = "x")', True),
        ('(labels."job-id" = "y")', False),
        ('(status.state="QUEUED" OR status.state="RUNNING") AND (labels."user-id" = "u")', True),
        ("priority=0 AND priority=1 OR priority=5", False),
        ("priority>4 priority<=5", True),
        ("NOT status.state=RUNNING", False),
        ("-labels.absent:*", True),
        ("labels:job-id", True),
        ("labels.absent=x", False),
        ("labels.absent!=x", True),
        ("name:jobs/j", True),
        ('createTime >= "2001-09-09T01:46:40Z"', True),
        ('create_time > "2001-09-09T03:46:40+02:00"', False),
    ],
)
def test_a_filter_selects(text, matches):
    assert compile_filter(text, Job.DESCRIPTOR)(JOB) is matches


@pytest.mark.parametrize(
    "text",
    [
        "(priority=5",
        "priority=",
        "priority==5",
        "priority=5 AND",
        "priority=five",
        "colour=red",
        "status=RUNNING",
        "status.state=DONE",
        "task_groups.name=x",
        "create_time>yesterday",
        pytest.param("labels:\ud800", id="lone surrogate"),
        pytest.param("-(" * 3000 + "priority=5" + ")" * 3000, id="deep"),
        pytest.param("priority=5 " * 2000, id="long"),
    ],
)
def test_a_wrong_filter_is_an_invalid_argument(text):
    with pytest.raises(ApiError, match="filter field is invalid") as refusal:
        compile_filter(text, Job.DESCRIPTOR)
    assert refusal.value.code is Code.INVALID_ARGUMENT
