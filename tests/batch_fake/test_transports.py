"""The fake's one port, as clients meet it."""

import base64
import json
import select
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import google.auth.transport.requests
import grpc
import pytest
import requests
from google.api_core import exceptions
from google.cloud import batch_v1
from google.cloud.logging_v2.services.logging_service_v2 import LoggingServiceV2Client
from google.oauth2 import service_account

from mountproof.fakes.batch.embedded import serve
from tests.batch_fake.jobs import PARENT, PATIENCE, container, job, submit

JOB = job(container("tool"), top={"logs_policy": {"destination": "CLOUD_LOGGING"}})
BATCH = "/google.cloud.batch.v1.BatchService"


def http(fake, method, path, token=None, **keys):
    headers = {"Authorization": f"Bearer {token or fake.token}", **keys.pop("headers", {})}
    url = f"http://{fake.endpoint}{path}"
    return requests.request(method, url, headers=headers, timeout=PATIENCE, **keys)


def grpc_code(fake, method, data, token=None):
    metadata = [("authorization", f"Bearer {token or fake.token}")]
    with grpc.insecure_channel(fake.endpoint) as channel:
        try:
            channel.unary_unary(method)(data, metadata=metadata, timeout=PATIENCE)
        except grpc.RpcError as error:
            return error.code().name
    return "OK"


def is_up(fake):
    listing = batch_v1.ListJobsRequest.serialize({"parent": PARENT})
    on_rest = http(fake, "GET", f"/v1/{PARENT}/jobs").ok
    return on_rest and grpc_code(fake, f"{BATCH}/ListJobs", listing) == "OK"


def exchange(fake, data):
    host, port = fake.endpoint.split(":")
    with socket.create_connection((host, int(port)), timeout=PATIENCE) as connection:
        connection.sendall(data)
        return connection.recv(100)


def test_every_rpc_is_served(served, wire_client):
    created = submit(wire_client, JOB)
    group = created.task_groups[0].name
    assert wire_client.get_job(name=created.name).status.state.name == "SUCCEEDED"
    assert [each.uid for each in wire_client.list_jobs(parent=PARENT)] == [created.uid]
    (task,) = wire_client.list_tasks(parent=group)
    assert wire_client.get_task(name=task.name) == task
    assert wire_client.cancel_job(name=created.name).result() == batch_v1.CancelJobResponse()
    deletion = {"name": wire_client.delete_job(name=created.name).operation.name}
    assert wire_client.get_operation(deletion).done
    wire_client.cancel_operation(deletion)
    wire_client.delete_operation(deletion)
    assert len(wire_client.list_operations({"name": PARENT}).operations) == 1
    (location,) = wire_client.list_locations({"name": "projects/demo"}).locations
    assert wire_client.get_location({"name": PARENT}) == location
    transports = {entry.data.get("transport") for entry in served.world.journal.entries}
    assert transports - {None} == {wire_client.transport.kind}


def test_each_transport_has_its_own_errors(wire_client):
    submit(wire_client, JOB)
    with pytest.raises(exceptions.Conflict) as refusal:
        submit(wire_client, JOB)
    over_grpc = wire_client.transport.kind == "grpc"
    assert refusal.type is (exceptions.AlreadyExists if over_grpc else exceptions.Conflict)


def test_a_fault_strikes_as_often_as_asked(served, wire_client):
    group = submit(wire_client, JOB).task_groups[0].name
    served.call("inject", "GetTask", times=1)
    served.call("inject", "GetTask", code=5, times=1)
    for error in (exceptions.ServiceUnavailable, exceptions.NotFound):
        with pytest.raises(error):
            wire_client.get_task(name=f"{group}/tasks/0", retry=None)
    assert wire_client.get_task(name=f"{group}/tasks/0").status.state.name == "SUCCEEDED"


def test_a_lost_reply_still_creates_the_job(served, wire_client):
    served.call("inject", "CreateJob", "lost-reply")
    with pytest.raises(exceptions.ServiceUnavailable):
        submit(wire_client, JOB)
    assert [each["id"] for each in served.call("jobs")] == ["j"]


def test_a_malformed_reply_cannot_be_decoded(served, wire_client):
    served.call("inject", "CreateJob", "malformed")
    with pytest.raises(Exception, match=r"deserializing|Failed to load JSON"):
        submit(wire_client, JOB)


def test_a_held_call_goes_on_when_lifted(served, wire_client):
    served.call("inject", "CreateJob", "hold")
    with ThreadPoolExecutor() as pool:
        call = pool.submit(submit, wire_client, JOB)
        served.wait(lambda world: world.journal.entries, PATIENCE)
        held = served.call("jobs")
        served.call("lift", "CreateJob")
        assert (held, call.result(PATIENCE).name) == ([], f"{PARENT}/jobs/j")


@pytest.mark.parametrize("transport", ["grpc", "rest"])
def test_output_is_read_back_from_logging(served, transport):
    served.call("script_outcome", output="one\ntwo\n")
    client = batch_v1.BatchServiceClient(transport=transport)
    uid = submit(client, JOB).uid
    submit(client, JOB, "other")
    query = f'labels.job_uid={uid} AND logName="projects/demo/logs/batch_task_logs"'
    request = {"resource_names": ["projects/demo"], "filter": query, "page_size": 1}
    if transport == "grpc":
        lines = [each.text_payload for each in LoggingServiceV2Client().list_log_entries(request)]
    else:
        page = http(served, "POST", "/v2/entries:list", json=request | {"page_size": 9}).json()
        lines = [each["textPayload"] for each in page["entries"]]
    assert lines == ["one", "two"]


def test_rest_takes_the_guides_spellings(served):
    spec = {
        "runnables": [{"container": {"imageUri": "tool"}}],
        "volumes": [{"gcs": {"remotePath": "b"}, "mountPath": "/mnt/b", "mountOptions": "ro"}],
    }
    body = {"taskGroups": [{"taskSpec": spec, "taskCount": "2"}]}
    created = http(served, "POST", f"/v1/{PARENT}/jobs?job_id=j&alt=json", json=body).json()
    assert created["status"]["state"] == "QUEUED"
    assert created["taskGroups"][0]["taskSpec"]["volumes"][0]["mountOptions"] == ["ro"]


def test_the_credentials_buy_an_oauth_token(served):
    credentials = service_account.Credentials.from_service_account_file(
        served.environment["GOOGLE_APPLICATION_CREDENTIALS"], scopes=["cloud-platform"]
    )
    credentials.refresh(google.auth.transport.requests.Request())
    assert http(served, "GET", f"/v1/{PARENT}/jobs", credentials.token).ok


def test_a_request_without_the_worlds_secret_is_refused(served):
    with serve() as other:
        forged = base64.urlsafe_b64encode(json.dumps({"kid": "0" * 32}).encode()).decode()
        for token in ("wrong", other.token, f"{forged}.e30.x", "W10.x", "."):
            assert grpc_code(served, f"{BATCH}/ListJobs", b"", token) == "UNAUTHENTICATED"
            for path in (f"/v1/{PARENT}/jobs", "/storage/v1/b"):
                assert http(served, "GET", path, token).status_code == 401
            assert http(served, "POST", "/token", data={"assertion": token}).status_code == 401
    assert requests.get(f"http://{served.endpoint}/v1/{PARENT}/jobs").status_code == 401
    assert served.world.journal.entries == []


def test_malformed_and_oversized_rest_requests_are_invalid_arguments(served):
    bodies = [b"{", b"[]", b"\xff", b'{"colour": 1}', b'{"priority": "x"}', b"[" * 100_000]
    bodies += [b'{"taskGroups": 7}', b'{"\\ud800": 1}', b'{"labels": {"\\ud800": "a"}}']
    bodies += [b'{"logsPolicy": {"destination": Infinity}}']
    bodies += [b" " * (5 << 20), iter([b" " * (1 << 20)] * 5)]
    replies = [http(served, "POST", f"/v1/{PARENT}/jobs", data=body) for body in bodies]
    replies += [
        http(served, "GET", f"/v1/{PARENT}/jobs?{query}") for query in ("pageSize=x", "a=1")
    ]
    assert {(r.status_code, r.json()["error"]["status"]) for r in replies} == {
        (400, "INVALID_ARGUMENT")
    }
    assert http(served, "GET", "/v1/nothing").status_code == 404
    assert is_up(served)
    assert served.world.journal.gaps == []


def test_malformed_and_oversized_grpc_requests_get_grpcs_errors(served):
    assert grpc_code(served, f"{BATCH}/CreateJob", b"\xff\xff") == "INVALID_ARGUMENT"
    assert grpc_code(served, f"{BATCH}/CreateJob", bytes(5 << 20)) == "RESOURCE_EXHAUSTED"
    assert grpc_code(served, f"{BATCH}/MakeJob", b"") == "UNIMPLEMENTED"
    assert is_up(served)
    assert served.world.journal.gaps == []


def test_noise_on_the_port_costs_only_its_connection(served):
    for noise in (b"\x00\x01\r\n\r\n", b"\x16 is no TLS hello", b"CONNECT\r\n\r\n"):
        assert b"200" not in exchange(served, noise)
    assert is_up(served)


def test_another_google_api_is_a_gap(served):
    assert grpc_code(served, "/google.pubsub.v1.Publisher/Publish", b"") == "UNIMPLEMENTED"
    assert http(served, "GET", "/compute/v1/projects/demo/zones").status_code == 501
    assert len(served.world.journal.gaps) == 2


def test_the_proxy_never_dials_out(served):
    with (
        socket.create_server(("127.0.0.2", 0)) as far,
        socket.create_server(("127.0.0.1", 0)) as near,
    ):
        far_address, near_address = ("{}:{}".format(*each.getsockname()) for each in (far, near))
        assert b" 403 " in exchange(served, f"CONNECT {far_address} HTTP/1.1\r\n\r\n".encode())
        assert b" 200 " in exchange(served, f"CONNECT {near_address} HTTP/1.1\r\n\r\n".encode())
        assert requests.get(f"http://{far_address}/", timeout=PATIENCE).status_code == 401
        assert select.select([far, near], [], [], 0)[0] == []


def test_starting_the_fake_loads_no_client_and_no_server_library():
    program = (
        "import sys, mountproof.fakes.batch.service\n"
        "heavy = {'aiohttp', 'grpc', 'lark', 'requests', 'google.auth'} & set(sys.modules)\n"
        "from google.cloud import batch_v1\n"
        "print(sorted(heavy), batch_v1.Job.__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[] Job\n"
