"""Scripts on real disks, in both runtimes."""

import asyncio
import secrets

import psutil
import pytest

from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.vm.ext4 import ToolError
from mountproof.fakes.batch.vm.machines import LocalMachines
from mountproof.fakes.batch.vm.sandbox import Chroot
from mountproof.fakes.batch.world import BatchWorld
from tests.batch_fake.jobs import (
    TICKET_ERROR,
    await_news,
    bucket_job,
    disk_job,
    job,
    script,
    submit,
)

CONDA = {"conda": {"files": {"env.txt": "hello", "bin/é tool": "#!/bin/sh\necho ran"}}}
SNAPSHOT = {"snapshot": "conda"}


def test_notes_outlive_their_vm_and_follow_no_link(run):
    text = "cd /var/spool/notes; echo $BATCH_TASK_INDEX > mine; ln -s /etc/passwd link"
    world, _ = run(job(script(text), group={"task_count": 2}))
    notes = world.call("notes", job="j")
    assert [(note["name"], note["text"]) for note in notes] == [("mine", "0\n"), ("mine", "1\n")]
    assert world.call("job_uids") == [world.call("job", job="j")["uid"]]


def test_every_task_reads_the_snapshot_and_none_can_change_it(run):
    text = """cd /mnt/disks/conda; ls; cat env.txt; "bin/é tool"
        for change in "touch new" "rm -f env.txt" "chmod 777 ." "truncate -s0 env.txt" \\
            "mv /mnt/disks/conda /mnt/disks/moved"; do ! $change 2>/dev/null || exit 1; done"""
    keys = {"options": ["ro", "noload"], "machine": "c2-standard-4", "group": {"task_count": 4}}
    _, outputs = run(disk_job(SNAPSHOT, text, **keys), snapshots=CONDA)
    assert outputs == ["bin\nenv.txt\nlost+found\nhelloran\n"] * 4


def test_without_snapshot_access_no_script_runs(run):
    config = {"snapshots": CONDA, "snapshot_access": False}
    _, outputs = run(disk_job(SNAPSHOT, "echo ran"), "FAILED", **config)
    assert outputs == [f"{TICKET_ERROR}\n"]


@pytest.mark.parametrize(("per_node", "last"), [(1, "hello1"), (2, "hello01")])
def test_tasks_share_a_disk_only_on_one_vm(run, per_node, last):
    append = "printf $BATCH_TASK_INDEX >> /mnt/disks/conda/env.txt"
    first, second = (f"[ $BATCH_TASK_INDEX != {index} ] || {append}" for index in (0, 1))
    steps = [first, {"barrier": {}}, second, "cat /mnt/disks/conda/env.txt"]
    group = {"task_count": 2, "task_count_per_node": per_node}
    assert run(disk_job(SNAPSHOT, *steps, group=group), snapshots=CONDA)[1][1] == last


@pytest.mark.parametrize(("options", "seen"), [(["ro", "noload"], "old"), (["ro"], "newlate")])
def test_noload_hides_what_is_only_in_the_journal(run, options, seen):
    unclean = {"conda": {"files": {"a": "old"}, "unflushed": {"a": "new", "b": "late"}}}
    description = disk_job(SNAPSHOT, "cat /mnt/disks/conda/?", options=options)
    assert run(description, snapshots=unclean)[1] == [seen]


def test_an_existing_disk_is_read_only(run):
    text = "cd /mnt/disks/conda; cat env.txt; ! touch new 2>/dev/null"
    assert run(disk_job("conda", text), disks=CONDA)[1] == ["hello"]


@pytest.mark.parametrize(("code", "seen"), [(None, "0:\n1:left\n"), (50001, "1:\n")])
def test_a_retry_finds_leftovers_unless_the_vm_was_lost(run, code, seen):
    text = """cd /mnt/disks/conda; echo $BATCH_TASK_RETRY_ATTEMPT:$(cat file 2>/dev/null)
        echo left > file; [ $BATCH_TASK_RETRY_ATTEMPT = 1 ]"""
    faults = [{"call": "task", "code": code, "times": 1}] if code else []
    assert run(disk_job({}, text, max_retry_count=1), faults=faults)[1] == [seen]


def test_a_script_gets_its_variables_and_nothing_of_ours(run):
    text = '#!/bin/bash\necho "$A $B $C $BATCH_TASK_INDEX/$BATCH_TASK_COUNT ${PYTHONPATH-}"'
    description = job(
        script(text, environment={"variables": {"C": "$(runnable)"}}),
        "wc -l < $BATCH_HOSTS_FILE",
        environment={"variables": dict.fromkeys("ABC", "task")},
        group={"task_environments": [{}, {"variables": {"B": "own"}}], "require_hosts_file": True},
    )
    assert run(description)[1] == [
        "task task $(runnable) 0/2 \n2\n",
        "task own $(runnable) 1/2 \n2\n",
    ]


@pytest.mark.parametrize(
    ("runnable", "code"),
    [("exit 42", 42), ("kill -9 $$", 137), ({"script": {"path": "/absent"}}, 127)],
)
def test_a_scripts_ending_is_its_exit_code(run, runnable, code):
    world, _ = run(job(runnable), "FAILED")
    assert world.call("tasks", job="j")[0]["exit_code"] == code


def test_the_usual_devices_and_scratch_folders_work(run):
    text = "echo x > /dev/null; cat /dev/null; head -c5 /dev/urandom > /tmp/a; cp /tmp/a b; wc -c b"
    assert run(job(text))[1] == ["5 b\n"]


def test_output_is_cut_at_its_limit_and_stays_text(run):
    (output,) = run(job(r"printf '\377\n'; yes | head -c 3000000"))[1]
    assert (len(output), output[:4]) == (1 << 20, "\ufffd\ny\n")


def test_a_bucket_is_read_and_written(run):
    buckets = {"work": {"files": {"in/a": "1", "in/old": "", "other": ""}}}
    text = "cd /mnt/disks/share; ls; cp a b; rm old"
    world, outputs = run(bucket_job("work/in/", text), buckets=buckets)
    assert outputs == ["a\nold\n"]
    assert world.call("bucket_files", name="work") == {"in/a": "1", "in/b": "1", "other": ""}


def test_a_task_reads_neither_another_world_nor_the_host(open_world, run, tmp_path):
    secret = secrets.token_hex(8)
    other, client = open_world(snapshots={"conda": {"files": {secret: secret}}})
    submit(client, disk_job(SNAPSHOT, "ls /mnt/disks/conda; sleep 600"))
    await_news(other, lambda: secret in other.call("output", job="j"))
    private = [folder / "private.txt" for folder in (tmp_path, other.workspace)]
    for path in private:
        path.write_text(secret)
    text = f"""cat {private[0]} {private[1]} /../..{private[1]}
        ln -s {private[1]} /mnt/disks/share/file; ln -s {other.workspace} /mnt/disks/share/folder
        find / /.. -maxdepth 7 \\( -name usr -o -name proc \\) -prune -o -print"""
    world, (output,) = run(bucket_job("work", text, "true"), buckets={"work": {}})
    assert "/mnt/disks/share/file" in output
    assert secret not in output
    assert world.call("bucket_files", name="work") == {}


@pytest.mark.parametrize("ending", ["exit", "cancel", "time limit", "close"])
def test_no_process_outlives_its_task(open_world, ending):
    world, client = open_world()
    seconds = str(10**6 + secrets.randbelow(10**6))
    daemon = f"setsid sh -c 'echo up; exec sleep {seconds}' & sleep 600"
    world.inject("task", "hold", when={"task": 1})
    runnables = [script(daemon, background=True), {"barrier": {}}]
    submit(client, job(*runnables, group={"task_count": 2}, max_run_duration="3600s"))
    await_news(world, lambda: "up" in world.call("output", job="j"))
    daemons = [p for p in psutil.process_iter(["cmdline"]) if seconds in str(p.info["cmdline"])]
    {
        "exit": lambda: world.lift("task"),
        "cancel": lambda: world.call("cancel", job="j"),
        "time limit": lambda: world.call("advance", seconds=3600),
        "close": world.close,
    }[ending]()
    assert daemons
    assert psutil.wait_procs(daemons, timeout=30)[1] == []


def test_prepared_machines_leave_no_shared_work_to_the_first_script(tmp_path, monkeypatch):
    chroot, fills = Chroot(tmp_path), []
    monkeypatch.setattr(chroot, "_fill_shared", lambda: fills.append("filled"))
    world = BatchWorld(
        BatchConfig(), tmp_path, LocalMachines(tmp_path / "vms", lambda: chroot, None)
    )
    for _ in range(2):
        asyncio.run(world.prepare_machines())
        assert fills == ["filled"]


def test_preparing_machines_that_cannot_run_scripts_is_no_gap(tmp_path):
    def no_sandbox():
        raise ToolError("no user namespaces")

    machines, gaps = LocalMachines(tmp_path, no_sandbox, None), []
    machines.on_gap = lambda *gap: gaps.append(gap)
    asyncio.run(machines.prepare())
    assert gaps == []
