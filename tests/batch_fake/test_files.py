"""What the fake keeps on the host's disk."""

import asyncio
import subprocess

from google.cloud import batch_v1

from mountproof.fakes.batch.config import Content
from mountproof.fakes.batch.vm import ext4
from tests.batch_fake.jobs import PATIENCE, disk_job, submit


def await_success(fake):
    fake.wait(
        lambda world: world.registry.history[0].state.name in ("SUCCEEDED", "FAILED"), PATIENCE
    )
    return fake.call("job", "j")["status"]["state"] == "SUCCEEDED"


def test_a_100_gb_disk_is_sound_ext4_in_under_20_mib(tmp_path):
    source, disk = tmp_path / "source.img", tmp_path / "disk.img"
    late = {f"new/{number}": "x" * 5000 for number in range(200)}
    ext4.make_image(source, Content(size_gb=100, files={"a": "1"}, unflushed=late))
    ext4.clone(source, disk)
    ext4.replay_journal(disk)
    subprocess.run([ext4.find_tool("e2fsck"), "-fn", disk], check=True, capture_output=True)
    (tmp_path / "view").mkdir()
    ext4.extract(disk, tmp_path / "view")
    assert len(list((tmp_path / "view/new").iterdir())) == 200
    assert disk.stat().st_size == 100 << 30
    assert (source.stat().st_blocks + disk.stat().st_blocks) * 512 < 20 << 20


def test_a_closed_world_leaves_no_files(served):
    text = "cd /mnt/disks/conda; mkdir -p locked/in; chmod 0 locked"
    submit(batch_v1.BatchServiceClient(), disk_job({}, text))
    assert await_success(served)
    # The other folders are the service's, and outlive a world.
    (images,) = served.directory.glob("[0-9a-f]" * 16)
    asyncio.run_coroutine_threadsafe(served.world.machines.close(), served.loop).result(PATIENCE)
    assert not images.exists()


def test_a_missing_tool_is_our_gap(served, monkeypatch):
    monkeypatch.setattr(ext4.shutil, "which", lambda *_, **__: None)
    submit(batch_v1.BatchServiceClient(), disk_job({}))
    assert not await_success(served)
    assert "install e2fsprogs" in served.world.journal.gaps[0]
