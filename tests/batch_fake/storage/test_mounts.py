"""A bucket that is used through a mount and through the API."""

import os

import pytest

from mountproof.fakes.batch.storage.buckets import Bucket, Store
from mountproof.fakes.batch.vm.bucket_folder import BucketFolder
from mountproof.fakes.batch.vm.ext4 import ToolError
from mountproof.fakes.core.clock import Clock
from tests.batch_fake.jobs import await_end, bucket_job, shell_container, submit


@pytest.fixture
def bucket(tmp_path):
    return Bucket("work", Store(Clock(), tmp_path))


@pytest.fixture
def mount(bucket, tmp_path):
    """Mounts `in/` at a folder of the given name."""
    folders = []

    def mount_at(name):
        (path := tmp_path / name).mkdir()
        folders.append(BucketFolder(bucket, "in/", path))
        return path, folders[-1]

    yield mount_at
    for folder in folders:
        folder.close()


def put(bucket, **texts):
    for name, text in texts.items():
        bucket.put(f"in/{name}", bucket.store.spool.save([text.encode()]), {})


def tree(path):
    return {
        str(each.relative_to(path)): each.read_text() if each.is_file() else None
        for each in path.rglob("*")
    }


def test_a_mount_follows_its_bucket(bucket, mount):
    put(bucket, changed="1", kept="1", **{"deep/er/gone": "1", "held/": "", "held/gone": "1"})
    path, folder = mount("vm")
    put(bucket, changed="2", **{"new/tool": "#!/bin/sh"})
    del bucket.objects["in/deep/er/gone"], bucket.objects["in/held/gone"]
    folder.refresh()
    expected = {"changed": "2", "kept": "1", "held": None, "new": None, "new/tool": "#!/bin/sh"}
    assert tree(path) == expected
    assert [os.access(path / name, os.X_OK) for name in ("new/tool", "kept")] == [True, False]


def test_a_mount_that_nobody_changed_writes_nothing(bucket, mount):
    put(bucket, stale="1", deleted="1", **{"implied/file": "1", "": ""})
    _, folder = mount("vm")
    put(bucket, stale="2")
    del bucket.objects["in/deleted"]
    before = dict(bucket.objects)
    folder.write_back()
    assert bucket.objects == before


def test_two_vms_see_each_others_work(bucket, mount):
    put(bucket, shared="0", gone="0")
    (one, first), (two, second) = mount("one"), mount("two")
    (one / "shared").write_text("1")
    (one / "gone").unlink()
    (two / "own").write_text("2")
    for step in (first.write_back, second.write_back, first.refresh, second.refresh):
        step()
    assert tree(one) == tree(two) == {"shared": "1", "own": "2"}


def test_work_in_progress_survives_a_refresh(bucket, mount):
    put(bucket, edited="0", deleted="0")
    path, folder = mount("vm")
    for name in ("edited", "deleted", "new"):
        (path / name).write_text("mine")
    put(bucket, edited="theirs", new="theirs")
    del bucket.objects["in/deleted"]
    folder.refresh()
    folder.write_back()
    assert bucket.files() == dict.fromkeys(("in/edited", "in/deleted", "in/new"), b"mine")


def test_a_change_that_keeps_the_size_and_time_is_found(bucket, mount):
    put(bucket, a="1")
    path, folder = mount("vm")
    status = (path / "a").stat()
    (path / "a").write_text("2")
    os.utime(path / "a", ns=(status.st_atime_ns, status.st_mtime_ns))
    folder.write_back()
    assert bucket.files() == {"in/a": b"2"}


def test_a_folder_is_a_placeholder_both_ways(bucket, mount):
    put(bucket, **{"removed/": "", "theirs/": ""})
    path, folder = mount("vm")
    (path / "removed").rmdir()
    (path / "made/deep").mkdir(parents=True)
    folder.write_back()
    assert (sorted(bucket.objects), bucket.files()) == (
        ["in/made/", "in/made/deep/", "in/theirs/"],
        {},
    )
    del bucket.objects["in/theirs/"]
    folder.refresh()
    assert tree(path) == {"made": None, "made/deep": None}


def test_no_object_is_written_outside_the_mount(bucket, mount, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").write_text("private")
    path, folder = mount("vm")
    (path / "folder").symlink_to(outside)
    (path / "file").symlink_to(outside / "file")
    put(bucket, file="x", a="1", **{"folder/file": "x", "../outside/file": "x", "a/b": "2"})
    before = dict(bucket.objects)
    folder.refresh()
    folder.write_back()
    assert (tree(outside), bucket.objects) == ({"file": "private"}, before)


def test_a_file_over_the_limit_is_not_read(mount):
    path, folder = mount("vm")
    (path / "sparse").touch()
    os.truncate(path / "sparse", 2**40)
    with pytest.raises(ToolError, match="sparse is over the limit"):
        folder.write_back()


def test_runnables_use_both_the_mount_and_the_tools(open_world):
    world, client = open_world(containers="run", buckets={"work": {"files": {"a": "1"}}})
    texts = (
        "gsutil cp gs://work/a gs://work/d/b",
        "cd /mnt/disks/share/d; printf 2 >> b; mkdir e; mv b e/c",
        "gcloud storage cat gs://work/d/e/c",
    )
    submit(client, bucket_job("work", *map(shell_container, texts)))
    assert await_end(world) == "SUCCEEDED"
    assert world.call("output", job="j").endswith("12")
    assert world.call("bucket_files", name="work") == {"a": "1", "d/e/c": "12"}
