"""NFS volumes."""

import pytest

from tests.batch_fake.jobs import await_end, events, job, shell_container, state, submit

SHARE = "10.0.0.2:/share"
NFS = {SHARE: {"files": {"top": "1", "in/a": "2", "bin/tool": "#!/bin/sh\necho tool"}}}
AT = "/mnt/disks/share"


def volume(source=SHARE, path=AT, options=()):
    server, _, remote_path = source.partition(":")
    nfs = {"server": server, "remote_path": remote_path}
    return {"nfs": nfs, "mount_path": path, "mount_options": options}


def test_tasks_on_two_vms_see_each_others_writes_at_once(run):
    text = f"""cd {AT}; echo $BATCH_TASK_INDEX >> log
    until [ "$(wc -l < log)" = 2 ]; do sleep 0.02; done; bin/tool"""
    world, output = run(job(text, volumes=[volume()], group={"task_count": 2}), nfs=NFS)
    assert output == ["tool\n"] * 2
    assert len({task["vm"] for task in world.call("tasks", job="j")}) == 2
    assert sorted(world.call("nfs_files", name=SHARE)["log"].split()) == ["0", "1"]


def test_a_later_job_finds_files_links_and_modes(open_world):
    world, client = open_world(nfs=NFS, containers="run")
    first = f"cd {AT}; mkdir new; cd new; echo 'echo ran' > a; chmod 750 a; ln -s a b; rm ../top"
    submit(client, job(first, volumes=[volume()]), "first")
    assert await_end(world, "first") == "SUCCEEDED"
    second = shell_container("cd /data; ls; stat -c %a a; ./b; echo 3 > c", f"{AT}:/data")
    submit(client, job(second, volumes=[volume(f"{SHARE}/new/")]))
    assert (await_end(world), world.call("output", job="j")) == ("SUCCEEDED", "a\nb\n750\nran\n")
    assert set(world.call("nfs_files", name=SHARE)) == {"in/a", "bin/tool", "new/a", "new/c"}


def test_a_folder_of_an_export_shows_nothing_else_of_it(run):
    text = "find /mnt /run/nfs -type f"
    assert run(job(text, volumes=[volume(f"{SHARE}/in")]), nfs=NFS)[1] == [f"{AT}/a\n"]


@pytest.mark.parametrize(("options", "read_only"), [(["ro,vers=3"], False), (["rw"], True)])
def test_the_job_or_the_server_can_forbid_writing(run, options, read_only):
    description = job(f"cd {AT}; cat top; ! touch new", volumes=[volume(options=options)])
    _, (output,) = run(description, nfs={SHARE: {**NFS[SHARE], "read_only": read_only}})
    assert "Read-only file system" in output
    assert "1" in output


def test_volumes_nest_in_an_export_and_around_it(run):
    bucket = {"gcs": {"remote_path": "b"}}
    volumes = [{**bucket, "mount_path": f"{AT}/b"}, volume(), volume(path=f"{AT}/b/again")]
    description = job(f"cd {AT}; cat top b/object b/again/in/a", volumes=volumes)
    assert run(description, nfs=NFS, buckets={"b": {"files": {"object": "o"}}})[1] == ["1o2"]


def test_logs_can_go_to_an_export(run):
    logs = {"logs_policy": {"destination": "PATH", "logs_path": f"{AT}/logs/job.log"}}
    world, _ = run(job("echo hello", volumes=[volume(f"{SHARE}/in")], top=logs), nfs=NFS)
    assert world.call("nfs_files", name=SHARE)["in/logs/job.log"].endswith("] hello\n")


def test_a_link_in_an_export_leads_to_no_file_of_the_host(open_world, tmp_path):
    (tmp_path / "private").write_text("ours")
    world, client = open_world(nfs={SHARE: {}})
    text = f"cd {AT}; ln -s {tmp_path} out; ln -s {tmp_path}/private file; mkfifo pipe; echo hi"
    logs = {"logs_policy": {"destination": "PATH", "logs_path": f"{AT}/out/log"}}
    submit(client, job(text, volumes=[volume()], top=logs), "first")
    assert await_end(world, "first") == "SUCCEEDED"
    submit(client, job(volumes=[volume(f"{SHARE}/out")]))
    assert await_end(world) == "FAILED"
    assert world.call("nfs_files", name=SHARE) == {}
    assert [path.name for path in tmp_path.iterdir()] == ["private"]


@pytest.mark.parametrize(
    ("mounted", "cause"),
    [
        (volume("10.0.0.9:/share"), "Connection timed out"),
        (volume("10.0.0.2:/shared"), "access denied by server while mounting 10.0.0.2:/shared"),
        (volume(f"{SHARE}/.."), "access denied"),
        (volume(f"{SHARE}/absent"), "No such file or directory"),
        (volume(f"{SHARE}/top"), "No such file or directory"),
        (volume(options=["RO"]), "incorrect mount option"),
    ],
)
def test_a_mount_fails_with_the_cause(fake_batch, client, mounted, cause):
    fake_batch.add_nfs(SHARE, **NFS[SHARE])
    submit(client, job(volumes=[volume(f"{SHARE}/in")]), "right")
    submit(client, job(volumes=[mounted]))
    assert (state(client, "right"), state(client)) == ("SUCCEEDED", "FAILED")
    assert cause in events(client)[-1]
    assert (fake_batch.mounts("right")[0]["nfs"], fake_batch.journal.gaps) == (SHARE, [])


def test_in_a_world_without_exports_the_client_is_not_to_blame(fake_batch, client):
    submit(client, job(volumes=[volume()]))
    assert fake_batch.journal.gaps == ["NFS volume: the world has no `nfs` exports"]
