"""Secret variables."""

import json

import pytest
from google.api_core.exceptions import BadRequest
from pydantic import ValidationError

from mountproof.fakes.batch.config import BatchConfig
from tests.batch_fake.jobs import await_end, job, script, shell_container, state, submit

KEY = "projects/demo/secrets/key/versions"
SECRETS = {"key": {"versions": ["hunter-one", "hunter 'two' $x\nhunter-é"]}}
READER = "reader@demo.iam.gserviceaccount.com"


def secret(version="latest"):
    return {"secret_variables": {"KEY": f"{KEY}/{version}"}}


def as_account(email):
    return {"allocation_policy": {"service_account": {"email": email}}}


@pytest.mark.parametrize("runnable", [script, shell_container])
def test_a_runnable_gets_the_version_of_the_strongest_environment(run, runnable):
    text, (first, latest) = 'printf "%s|" "$KEY"', SECRETS["key"]["versions"]
    plain = {"variables": {"KEY": "plain"}}
    runnables = [runnable(text, environment=each) for each in ({}, secret(1), plain)]
    description = job(*runnables, environment=secret(), environments={"KEY": "weakest"})
    output = run(description, secrets=SECRETS, containers="run")[1]
    assert output == [f"{latest}|{first}|plain|"]


def test_only_the_tasks_own_output_holds_a_value(run):
    """It prints one, and runs another as a command, which the fake would quote as lacking."""
    runnables = [script('echo "is $KEY."'), shell_container("$KEY", environment=secret(1))]
    world, (output,) = run(job(*runnables, environment=secret()), secrets=SECRETS, containers="run")
    (task,) = world.call("tasks", job="j")
    assert "hunter-é" in output
    assert task["scripted_because"].endswith("the stand-in lacks [secret]")
    shown = [world.call("job", job="j"), task | {"output": ""}, repr(world.journal())]
    assert "is [secret]" in json.dumps(shown)
    assert "hunter" not in json.dumps(shown)


@pytest.mark.parametrize(
    ("name", "account", "cause"),
    [
        (f"{KEY}/2", READER, "not found"),
        (f"{KEY}/0", READER, "not found"),
        ("projects/demo/secrets/absent/versions/latest", READER, "not found"),
        ("projects/other/secrets/key/versions/1", READER, "denied"),
        (f"{KEY}/1", "", "denied"),
    ],
)
@pytest.mark.parametrize("use", ["variable", "password"])
def test_a_secret_that_cannot_be_read_fails_the_task(fake_batch, client, use, name, account, cause):
    def using(version, email):
        if use == "password":
            login = {"image_uri": "private", "username": "me", "password": version}
            return job({"container": login}, top=as_account(email))
        return job(environment={"secret_variables": {"KEY": version}}, top=as_account(email))

    latest = fake_batch.add_secret("key", ["hunter"], accessors=[READER])
    submit(client, using(latest, READER), "right")
    submit(client, using(name, account))
    assert (state(client, "right"), state(client)) == ("SUCCEEDED", "FAILED")
    assert name in fake_batch.output("j")
    assert cause in fake_batch.output("j")


@pytest.mark.parametrize("name", ["hunter", "projects/demo/secrets/hunter", f"{KEY}/"])
def test_a_name_that_is_no_version_is_refused_without_being_quoted(fake_batch, client, name):
    with pytest.raises(BadRequest, match="KEY is not of the form") as caught:
        submit(client, job(environment={"secret_variables": {"KEY": name}}))
    assert "hunter" not in f"{caught.value} {fake_batch.journal.entries}"


@pytest.mark.parametrize("entry", ["hunter", {"versions": "hunter"}, {"versions": ["hunter\0"]}])
def test_a_wrong_declaration_is_not_quoted(entry):
    with pytest.raises(ValidationError, match=r"secrets\.key") as caught:
        BatchConfig.model_validate({"secrets": {"key": entry}})
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize(
    ("environment", "cause"),
    [(secret(), "no `secrets`"), ({"encrypted_variables": {"key_name": "k"}}, "cannot decrypt")],
)
def test_what_the_world_cannot_know_is_never_the_clients_failure(open_world, environment, cause):
    world, client = open_world(containers="run")
    submit(client, job(shell_container("exit 3"), environment=environment))
    assert (await_end(world), world.gaps) == ("SUCCEEDED", [])
    assert cause in world.call("tasks", job="j")[0]["scripted_because"]
    submit(client, job(environment=environment), "script")
    await_end(world, "script")
    world.read_news()
    assert cause in world.gaps[0]
