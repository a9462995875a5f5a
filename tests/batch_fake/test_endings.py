"""What ends with a script, a VM or a server, and before what."""

import contextlib
import os
import socket
import ssl
import threading
from pathlib import Path

import psutil
import pytest
from google.cloud import batch_v1

from mountproof.fakes.batch.embedded import serve
from mountproof.fakes.batch.vm import ext4
from mountproof.fakes.batch.vm.sandbox import LAUNCHER
from mountproof.fakes.core.background import bound_to
from tests.batch_fake.jobs import PARENT, PATIENCE, bucket_job, job


def create(fake, description):
    request = batch_v1.CreateJobRequest(parent=PARENT, job=description, job_id="j")
    bound_to(fake.loop, fake.world.job_rpcs.create_job)(batch_v1.CreateJobRequest.pb(request))


def await_end(fake):
    fake.wait(lambda world: not world.registry.history[0].is_live, PATIENCE)
    return fake.call("job", "j")["status"]["state"]


@contextlib.contextmanager
def starved_launcher():
    """The one script's supervisor gets no processor time, as on a loaded machine."""
    (launcher,) = (p for p in psutil.Process().children() if p.cmdline() == LAUNCHER)
    launcher.suspend()
    try:
        yield
    finally:
        launcher.resume()


@pytest.mark.parametrize("ending", [("advance", 3600), ("preempt", "j")], ids=["limit", "vm lost"])
def test_a_retry_starts_only_after_the_stopped_script_has_ended(ending):
    text = """echo $BATCH_TASK_RETRY_ATTEMPT > /mnt/disks/share/out; echo up
        [ $BATCH_TASK_RETRY_ATTEMPT = 1 ] || sleep 600"""
    with serve(config={"buckets": {"work": {}}}) as fake, serve() as control:
        create(fake, bucket_job("work", text, max_retry_count=1, max_run_duration="3600s"))
        fake.wait(lambda world: any(e.call == "output" for e in world.journal.entries), PATIENCE)
        with starved_launcher():
            fake.call(*ending)
            create(control, job("true", "true", "true"))
            assert await_end(control) == "SUCCEEDED"
            assert fake.call("output", "j") == "up\n"
        assert await_end(fake) == "SUCCEEDED"
        assert fake.call("bucket_files", "work") == {"out": "1\n"}


def test_a_vm_that_fails_to_boot_keeps_no_folder_open(monkeypatch):
    monkeypatch.setattr(ext4.shutil, "which", lambda *_, **__: None)
    volumes = [
        {"gcs": {"remote_path": "work"}, "mount_path": "/mnt/disks/a"},
        {"device_name": "b", "mount_path": "/mnt/disks/b"},
    ]
    description = job(volumes=volumes, policy={"disks": [{"device_name": "b", "new_disk": {}}]})
    with serve(config={"buckets": {"work": {}}}) as fake:
        create(fake, description)
        assert await_end(fake) == "FAILED"
    held = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    assert [path for path in held if fake.directory.name in path] == []


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
def test_a_server_ends_with_its_idle_connections_and_its_threads(tls):
    before = set(threading.enumerate())
    with contextlib.ExitStack() as stack:
        with serve() as fake:
            host, port = fake.endpoint.split(":")
            silent, idle = (
                stack.enter_context(socket.create_connection((host, int(port)), PATIENCE))
                for _ in range(2)
            )
            if tls:
                context = ssl.create_default_context(cafile=fake.ca_file)
                idle = stack.enter_context(context.wrap_socket(idle, server_hostname=host))
            idle.sendall(b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert b" 401 " in idle.recv(4096)
        assert (silent.recv(1), idle.recv(1)) == (b"", b"")
    assert set(threading.enumerate()) <= before
