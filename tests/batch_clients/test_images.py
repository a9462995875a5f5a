"""`[images]`, and what a verdict says of a client whose image holds a program that we lack."""

import json
import sys

import pytest

from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.core.stand_in import StandIn, stand_in_for
from tests.harness.backends import LOCALLY, write_backend
from tests.support import certify, mountproof

DRIVER = """
from mountproof.backends.reference_batch.client import Client
from mountproof.backends.reference_batch.driver import ReferenceDriver
from mountproof.backends.reference_batch.job_file import JobFile
from mountproof.driver import serve

class InOurImage(JobFile):
    def task(self):
        container = {"imageUri": "acme/worker:2", "commands": ["acme-run", self.request["script"]]}
        return {**super().task(), "runnables": [{"container": container}]}

Client.job_file = InOurImage
serve(ReferenceDriver())
"""
CLIENT = """
import sys, time
from google.cloud import batch_v1
client = batch_v1.BatchServiceClient()
container = {"image_uri": "acme/worker:2", "commands": sys.argv[1:]}
job = {"task_groups": [{"task_spec": {"runnables": [{"container": container}]}}]}
job = client.create_job(parent="projects/demo/locations/us-central1", job=job)
while job.status.state.name not in ("SUCCEEDED", "FAILED"):
    job = client.get_job(name=job.name)
print(job.status.status_events[-1].description)
"""
A_FAILING_JOB = ("-m", "GB-006", "-n", "0")


@pytest.fixture
def tools(tmp_path):
    program = tmp_path / "my tools é" / "bin" / "acme-run"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\nexec sh -c "$1"\n')
    program.chmod(0o755)
    return program.parent.parent


def certify_acme(directory, runtime="process", **keys):
    (directory / "driver.py").write_text(DRIVER)
    keys |= {"suite": "batch", "driver": ["{python}", "driver.py"], "isolate": True}
    backend = write_backend(directory, "acme", **keys)
    return certify(directory, backend, "--runtime", runtime, *A_FAILING_JOB)


def test_without_its_program_a_client_passes_as_scripted_and_verify_asks(tmp_path):
    run = certify_acme(tmp_path)
    assert run.status == 0, run.output
    assert {each["scripted"] for each in run.scenarios("passed")} == {True}
    for text in (run.output, (run.reports / "acme" / "summary.md").read_text()):
        assert "acme/worker:2: the stand-in lacks acme-run; name the image" in text
    refused = mountproof("verify", run.reports / "acme").stdout
    assert "add --allow-scripted" in refused
    assert (
        "scripted their"
        not in mountproof("verify", run.reports / "acme", "--allow-scripted").stdout
    )


@pytest.mark.parametrize("runtime", ["process", "container"])
def test_with_a_folder_of_its_own_it_really_runs(tmp_path, tools, runtime):
    run = certify_acme(tmp_path, runtime, images={"acme/worker": tools.name})
    assert run.status == 0, run.output
    assert {each["scripted"] for each in run.scenarios("passed")} == {False}


def test_a_program_comes_from_the_backends_prefix(tmp_path, tools):
    images = {"acme/*": {"program": "acme-run"}}
    run = certify_acme(tmp_path, images=images, options={"prefix": tools})
    assert {each["scripted"] for each in run.scenarios("passed")} == {False}, run.output


def test_a_program_comes_out_of_the_backends_image(tmp_path, tools):
    (tools / "Dockerfile").write_text(
        "ARG BASE\nFROM ${BASE}\nCOPY bin /opt/acme/bin\nENV PATH=/opt/acme/bin:/usr/bin\n"
    )
    keys = {"images": {"*": {"program": "acme-run"}}, "build": {"context": tools, "on": "fakes"}}
    run = certify_acme(tmp_path, "container", **keys)
    assert {each["scripted"] for each in run.scenarios("passed")} == {False}, run.output


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("nowhere", "nowhere is no folder"),
        ({"folder": "a", "program": "b"}, "exclude each other"),
        ({"folder": ".", "at": "relative"}, "images.acme/worker.at"),
        ({"foldr": "a"}, "did you mean `folder`"),
    ],
)
def test_a_bad_entry_is_a_usage_error(tmp_path, entry, complaint):
    run = certify_acme(tmp_path, images={"acme/worker": entry})
    assert (run.status, complaint in run.output) == (2, True), run.output


@pytest.mark.parametrize(
    ("entry", "commands", "said"),
    [
        (
            '{ folder = "NAME", at = "/app", entrypoint = ["/app/bin/acme-run"] }',
            "exit 7",
            "code 7",
        ),
        ('"NAME"', "acme-absent", "code 127"),
        ('{ files = { a = "a disk image" } }', "acme-run", "an outcome was scripted"),
    ],
)
def test_a_world_file_names_images_too(tmp_path, tools, entry, commands, said):
    name = "worker" if "files" in entry else json.dumps("acme/worker")
    world = tmp_path / "world.toml"
    text = f'containers = "Run"\r\nimages.{name} = {entry.replace("NAME", tools.name)}\r\n'
    world.write_text(text, "utf-8-sig")
    client = (sys.executable, "-c", CLIENT, commands)
    done = mountproof("fake", "batch", *LOCALLY, "--isolate", "--world", world, "--", *client)
    assert said in done.stdout + done.stderr


def test_disk_images_and_container_images_share_a_table():
    config = BatchConfig.model_validate({"images": {"disk": {}, "a/b:1": "x", "c": {"at": "/c"}}})
    assert (list(config.images), list(config.container_images)) == (["disk"], ["a/b:1", "c"])


@pytest.mark.parametrize(
    ("image", "folder"),
    [
        ("host:5000/a:1", "whole"),
        ("host:5000/a:2", "untagged"),
        ("host:5000/a@sha256:00", "untagged"),
        ("host:5000/b:1", "pattern"),
        ("host/a", None),
    ],
)
def test_the_most_exact_name_wins(image, folder):
    folders = {"host:5000/*": "pattern", "host:5000/a": "untagged", "host:5000/a:1": "whole"}
    found = stand_in_for(image, {name: StandIn(folder=it) for name, it in folders.items()})
    assert (found and found.folder) == folder
