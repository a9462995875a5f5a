"""A bucket's mount options."""

import pytest
from google.api_core.exceptions import BadRequest

from tests.batch_fake.jobs import bucket_job, disk_job, events, shell_container, state, submit

OTHERS = "-o allow_other"
BUCKETS = {"b": {"files": {"top": "1", "in/deep/a": "2"}}}


@pytest.mark.parametrize("option", ["-o rw,allow_other", "--uid 1; id", "--only-dir $HOME"])
def test_an_option_that_a_shell_might_misread_is_refused(client, option):
    with pytest.raises(BadRequest, match="has potential shell injection"):
        submit(client, bucket_job("b", options=["--implicit-dirs", option]))


def test_a_disks_options_may_have_commas(client):
    submit(client, disk_job({}, options=["rw,async"]))
    assert state(client) == "SUCCEEDED"


@pytest.mark.parametrize(
    ("options", "owner", "read_only"),
    [
        ([], 0, False),
        (["-o rw", "-implicit-dirs"], 0, False),
        (["--uid=1000", "--file-mode=777", "--dir-mode=777"], 0, False),
        ([OTHERS], 0, False),
        ([OTHERS, "--uid=1000"], 1000, False),
        (["--uid", "7", "--o=allow_other", "-o=ro"], 7, True),
        ([OTHERS, "-uid 7 --file-mode 444"], 0, False),
        ([OTHERS, "--file-mode=777"], 0, False),
        ([OTHERS, "--file-mode=0666", "--dir-mode=777"], None, False),
        (["--only-dir ro", "--stat-cache-ttl 0"], 0, False),
    ],
)
def test_options_say_who_may_write(fake_batch, client, options, owner, read_only):
    submit(client, bucket_job(fake_batch.add_bucket("b"), options=options))
    (mount,) = fake_batch.mounts("j")
    assert (state(client), mount["owner"], mount["read_only"]) == ("SUCCEEDED", owner, read_only)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--uid=nobody", 'invalid argument "nobody" for "--uid"'),
        ("--dir-mode=888", 'invalid argument "888"'),
        ("--billing-project", "flag needs an argument"),
        ("--billing-project=", "requester pays"),
    ],
)
def test_a_wrong_value_fails_the_mount(fake_batch, client, option, cause):
    submit(client, bucket_job(fake_batch.add_bucket("b", requester_pays=True), options=[option]))
    assert state(client) == "FAILED"
    assert cause in events(client)[-1]


def test_only_dir_mounts_one_folder(run):
    text = "cd /mnt/disks/share; cat deep/a; printf 3 > new"
    world, output = run(bucket_job("b", text, options=["--only-dir=/in/"]), buckets=BUCKETS)
    assert (output, world.call("bucket_files", name="b")["in/new"]) == (["2"], "3")


@pytest.mark.parametrize(
    ("options", "writers"),
    [
        ([], "0:0 "),
        ([OTHERS, "--uid=1000"], "0:0 1000:5 "),
        ([OTHERS, "--gid=6", "--file-mode=664", "--dir-mode=775"], "0:0 1001:6 "),
    ],
)
def test_a_container_writes_only_as_a_user_who_may(run, options, writers):
    text = "if touch /mnt/disks/share/top 2>/dev/null; then printf '{0} '; fi"
    users = ("0:0", "1000:5", "1001:6")
    runnables = [shell_container(text.format(it), options=f"--user {it}") for it in users]
    description = bucket_job("b", *runnables, options=options)
    assert run(description, buckets=BUCKETS, containers="run")[1] == [writers]
