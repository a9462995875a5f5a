"""Container runnables on the stand-in root, in both runtimes."""

import re
import socket
from functools import partial

import pytest

from tests.batch_fake.jobs import (
    await_news,
    bucket_job,
    container,
    disk_job,
    job,
    shell_container,
    submit,
)

DATA = "/mnt/disks/conda"
SNAPSHOTS = {"conda": {"files": {"env.txt": "hello", "sub/inner.txt": "inner"}}}
SNAPSHOT = {"snapshot": "conda"}


@pytest.fixture
def run(run):
    return partial(run, containers="run", snapshots=SNAPSHOTS)


def task_of(world):
    (task,) = world.call("tasks", job="j")
    return task


def with_command(*commands, **fields):
    return {"container": {"image_uri": "acme/tool:1", "commands": commands, **fields}}


def test_a_world_that_does_not_ask_runs_no_container(run):
    world, outputs = run(job(shell_container("echo ran; exit 3")), containers="scripted")
    assert (outputs, task_of(world)["scripted"]) == ([""], True)


@pytest.mark.parametrize(
    "runnable",
    [
        with_command("printf", "%s|", "a b", "$HOME", "é"),
        with_command("%s|", "a b", "$HOME", "é", entrypoint="printf"),
        with_command("%s|", "a b", "$HOME", "é", options="--entrypoint=/usr/bin/printf"),
    ],
)
def test_arguments_arrive_untouched_by_any_shell(run, runnable):
    world, outputs = run(job(runnable))
    assert (outputs, task_of(world)["scripted"]) == (["a b|$HOME|é|"], False)


@pytest.mark.parametrize("exit_code", [1, 2, 125, 126, 127, 255])
def test_an_exit_code_fails_the_task(run, exit_code):
    world, _ = run(job(shell_container(f"exit {exit_code}")), "FAILED")
    assert task_of(world)["exit_code"] == exit_code


def test_variables_directory_and_user(run):
    text = 'echo $A $B $BATCH_TASK_INDEX $PWD $(id -u) $(id -g); python3 -c "print(6 * 7)"'
    options = "--network host -w /new/dir -e 'B=from options' --user 1000:50 --rm --shm-size=1g"
    variables = {"variables": {"A": "a", "B": "lost"}}
    runnable = shell_container(text, options=options, environment=variables)
    assert run(job(runnable))[1] == ["a from options 0 /new/dir 1000 50\n42\n"]


def test_what_shells_and_python_count_on_is_there(run):
    text = """cat <(echo substituted) > /dev/stdout; mkdir /anywhere; whoami
        python -c 'import multiprocessing; multiprocessing.Lock(); print("locked")'"""
    assert run(job(shell_container(text)))[1] == ["substituted\nroot\nlocked\n"]


def test_without_binds_it_gets_every_volume_and_with_some_only_those(run):
    look = f"ls {DATA} /data 2>/dev/null | grep txt; cat /run/batch/binds"
    runnables = [shell_container(look), shell_container(look, f"{DATA}/sub:/data")]
    assert run(disk_job(SNAPSHOT, *runnables))[1] == [
        f"env.txt\n{DATA}\t{DATA}\ninner.txt\n/data\t{DATA}/sub\n"
    ]


def test_binds_nest_in_any_order_and_only_they_outlast_the_container(run):
    binds = (f"{DATA}/sub:/d/in:ro", f"{DATA}:/d", f"{DATA}/env.txt:/one/file", "named:/n", "/anon")
    first = "cat /one/file /d/in/*; ! touch /d/in/x 2>&-; touch /{d,n}/kept /{anon,tmp}/lost"
    second = "echo; ls /anon/* /d/kept /n/* /tmp/* 2>&- || true"
    runnables = [shell_container(first, *binds), shell_container(second, *binds)]
    assert run(disk_job(SNAPSHOT, *runnables))[1] == ["helloinner\n/d/kept\n/n/kept\n"]


def test_a_missing_source_is_made_and_scripts_share_it(run):
    runnables = [shell_container("echo left > /w/f", "/tmp/new/dir:/w"), "cat /tmp/new/dir/f"]
    assert run(job(*runnables))[1] == ["left\n"]


@pytest.mark.parametrize(
    ("mount_options", "bind", "options"),
    [
        (["ro"], "{}:/d:rw", ""),
        ([], "{}:/d:z,ro", ""),
        ([], "/x:/y", "--mount type=bind,src={},dst=/d,ro"),
    ],
)
def test_what_is_read_only_on_either_side_cannot_be_written(run, mount_options, bind, options):
    text = "cat /d/env.txt; ! touch /d/new 2>&-"
    runnable = shell_container(text, bind.format(DATA), options=options.format(DATA))
    assert run(disk_job(SNAPSHOT, runnable, options=mount_options))[1] == ["hello"]


@pytest.mark.parametrize(
    ("binds", "options", "message"),
    [
        (["/a:/b:"], "", "invalid spec: /a:/b:: empty section between colons"),
        ([":/b"], "", "empty section between colons"),
        ([""], "", "invalid empty volume spec"),
        (["/a:/b:ro:z"], "", "too many colons"),
        (["/a:/b:readonly"], "", "invalid mode: readonly"),
        (["/a:/b:ro,rw"], "", "invalid mode: ro,rw"),
        (["/a:b"], "", "mount path must be absolute"),
        (["/a:/"], "", "destination can't be '/'"),
        (["a/b:/b"], "", "invalid characters for a local volume name"),
        (["/a:/b", "/c:/b/"], "", "Duplicate mount point: /b"),
        (["/a:/b"], "-v /c:/d:", "empty section between colons"),
        (["/a:/b"], "--mount type=bind,source=/c,target=/d", "bind source path does not exist: /c"),
        (["/a:/b"], "-w relative", "it needs to be an absolute path"),
        ([f"{DATA}/new:/b"], "", "error while creating mount source path"),
        ([f"{DATA}:/b", "/a:/b/new"], "", "read-only file system"),
    ],
)
def test_what_docker_refuses_exits_125(run, binds, options, message):
    runnable = shell_container("echo ran", *binds, options=options)
    world, (output,) = run(disk_job(SNAPSHOT, runnable, options=["ro"]), "FAILED")
    assert re.fullmatch(f"docker: .*{re.escape(message)}.*\n", output)
    assert (task_of(world)["exit_code"], task_of(world)["scripted"]) == (125, False)


@pytest.mark.parametrize(
    ("runnable", "exit_code"),
    [
        (with_command(f"{DATA}/run.sh", volumes=[f"{DATA}:/elsewhere"]), 127),
        (with_command("bash", "/d/run.sh", volumes=[f"{DATA}:/d"]), 127),
        (with_command(f"{DATA}/env.txt"), 126),
    ],
)
def test_a_program_that_the_job_should_have_brought_is_a_real_failure(run, runnable, exit_code):
    world, _ = run(disk_job(SNAPSHOT, runnable), "FAILED")
    assert (task_of(world)["exit_code"], task_of(world)["scripted"]) == (exit_code, False)


@pytest.mark.parametrize(
    ("runnable", "cause"),
    [
        (container("acme/tool:1"), "the image's own entry point"),
        (with_command("acme-run", "x"), "lacks acme-run"),
        (with_command("/app/run"), "lacks /app/run"),
        (with_command("sh", "-c", "acme-run; true"), "lacks acme-run"),
        (with_command("bash", "-c", "acme-run > /dev/null 2>&1"), "lacks some program"),
        (with_command("bash", "/app/run.sh"), "lacks /app/run.sh"),
        (with_command("sh", "/app/run.sh"), "lacks /app/run.sh"),
        (with_command("sh", "-c", "cd /app && ./run"), "lacks /app"),
        (with_command("python3", "/app/run.py"), "lacks /app/run.py"),
        (with_command("python3", "-m", "acme.run"), "lacks acme"),
        (with_command("env", "acme-run"), "lacks acme-run"),
        (with_command("true", options="--privileged"), "--privileged is not supported"),
        (with_command("true", options="-u $(id -u)"), "need a shell"),
        (with_command("true", options="-u jovyan"), "account jovyan"),
        (with_command("true", options="-w"), "cannot be read"),
        (with_command("true", volumes=["/:/host"]), "the VM's /"),
        (with_command("true", volumes=["/var/run/docker.sock:/s"]), "docker.sock"),
        (with_command("true", volumes=["/var/lib/nvidia:/usr/local/no/such"]), "room for a bind"),
    ],
)
def test_what_we_cannot_run_is_scripted_and_so_is_the_rest(run, runnable, cause):
    outcomes = [{"match": "later", "exit_code": 9}]
    description = job(runnable, shell_container("echo later really ran"))
    world, (output,) = run(description, "FAILED", outcomes=outcomes)
    task = task_of(world)
    assert (task["exit_code"], "really ran" in output) == (9, False)
    assert task["scripted_because"].startswith("acme/tool:1: ")
    assert cause in task["scripted_because"]


def test_an_outcome_stands_in_for_a_container_that_can_run_only_if_it_says_so(run):
    description = job(shell_container("echo ran"))
    assert run(description, outcomes=[{"output": "drawn"}])[1] == ["ran\n"]
    assert run(description, outcomes=[{"output": "drawn", "scripts": True}])[1] == ["drawn"]


def test_a_background_container_runs_beside_the_others_and_ends_with_them(run):
    serve = shell_container("echo served > /d/pipe; sleep 600", f"{DATA}:/d", background=True)
    runnables = [f"mkfifo {DATA}/pipe", serve, shell_container(f"cat {DATA}/pipe")]
    assert run(disk_job(SNAPSHOT, *runnables))[1] == ["served\n"]


def test_it_sees_no_host_file_and_changes_no_program(run, tmp_path):
    (tmp_path / "private").write_text("the host's")
    look = f"cat /link/private {tmp_path}/private /proc/*/root{tmp_path}/private"
    change = "touch /usr/new /run/mountproof/programs/new /vm-run/batch/new"
    runnable = shell_container(
        f"{look} 2>&-; {change} 2>&1 | wc -l", "/tmp/link:/link", "/run:/vm-run"
    )
    assert run(job(f"ln -s {tmp_path} /tmp/link", runnable))[1] == ["3\n"]


@pytest.mark.parametrize(("options", "reached"), [("", "fake\n"), ("--network none", "")])
def test_it_reaches_the_fake_and_nothing_else(run, options, reached):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        text = f"""{{ : > /dev/tcp/${{MOUNTPROOF_BATCH_ENDPOINT/:/\\/}} && echo fake
            : > /dev/tcp/127.0.0.1/{port} && echo other; }} 2>/dev/null; true"""
        assert run(job(shell_container(text, options=options)))[1] == [reached]


@pytest.mark.parametrize("kind", [shell_container, str])
def test_gsutil_and_gcloud_speak_to_the_worlds_storage(run, kind):
    text = "gsutil -q cp gs://work/in.txt /tmp/f && gcloud storage cp /tmp/f gs://work/out.txt"
    world, _ = run(job(kind(text)), buckets={"work": {"files": {"in.txt": "é"}}})
    assert world.call("bucket_files", name="work") == {"in.txt": "é", "out.txt": "é"}


def logging_to(path):
    return {"top": {"logs_policy": {"destination": "PATH", "logs_path": path}}}


def test_logs_go_to_a_folder_stream_by_stream(run):
    runnables = ["echo out", shell_container("echo err >&2")]
    description = bucket_job("work", *runnables, **logging_to("/mnt/disks/share/logs/"))
    world, _ = run(description, buckets={"work": {}})
    uid, files = world.call("job", job="j")["uid"], world.call("bucket_files", name="work")
    out, err = (files[f"logs/{name}-{uid}-group0-0.log"] for name in ("stdout", "stderr"))
    assert re.fullmatch(
        r"\[batch_task_logs\].* INFO: \[task_id:task/.*runnable_index:0\] out\n", out
    )
    assert re.fullmatch(r"\[batch_task_logs\].* ERROR: \[task_id:.*runnable_index:1\] err\n", err)
    assert files[f"logs/output-{uid}-group0-0.log"] == out + err


def test_logs_go_to_one_file_and_follow_no_link(run, tmp_path):
    description = job("echo first", "grep -c first /tmp/task.log", **logging_to("/tmp/task.log"))
    assert run(description)[1] == ["first\n1\n"]
    run(job(f"ln -s {tmp_path} /tmp/logs", "echo text", **logging_to("/tmp/logs/")))
    assert list(tmp_path.iterdir()) == []


def test_cancelling_kills_a_container(open_world):
    world, client = open_world(containers="run")
    submit(client, job(shell_container("trap '' TERM; echo started; sleep 600")))
    await_news(world, lambda: world.call("output", job="j"))
    world.call("cancel", job="j")
    await_news(world, lambda: world.call("job", job="j")["status"]["state"] == "CANCELLED")
    assert world.gaps == []
