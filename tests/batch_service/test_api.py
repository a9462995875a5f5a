"""What the steps make of a service's answers, and where they are willing to send a call."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from pydantic import HttpUrl, ValidationError

from mountproof.base.errors import Nonconformance
from mountproof.steps.batch_service import api as api_module
from mountproof.steps.batch_service.api import Api, Refusal
from mountproof.steps.batch_service.draft import Draft
from mountproof.steps.batch_service.protocol import Endpoints
from mountproof.steps.batch_service.resources import last_exit_codes
from mountproof.steps.batch_service.transports import rest_client

PARENT = "projects/p/locations/us-central1"
NAME = f"{PARENT}/jobs/j"


class Canned(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers["authorization"]))
        status, body = self.server.answer
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Canned) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def api(server):
    context = SimpleNamespace(note=lambda *_: None, seconds=lambda wait: wait.seconds(1))
    with rest_client(HttpUrl(server.url), None) as client:
        yield Api(context, "REST", client, "secret")


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (409, {"error": {"status": "ALREADY_EXISTS"}}, "ALREADY_EXISTS"),
        (401, {"error": {"status": "UNAUTHENTICATED"}}, "UNAUTHENTICATED"),
        (500, {"error": {"status": "NOT_FOUND"}}, "NOT_FOUND as HTTP 500"),
        (404, b"<h1>Not Found</h1>", "HTTP 404 without a canonical status"),
    ],
)
def test_a_rest_error_has_a_code_only_if_status_and_body_agree(server, api, status, body, code):
    server.answer = status, body
    with pytest.raises(Refusal) as refusal:
        api.call("GetJob", name=NAME)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "answer",
    [(200, b"<html>"), (200, b"\xff"), (200, {"status": 7}), (200, 7), (400, {"error": "no"})],
)
def test_an_answer_that_the_client_cannot_read_is_the_services_fault(server, api, answer):
    server.answer = answer
    with pytest.raises(Nonconformance, match="Google's client can read GetJob over REST"):
        api.call("GetJob", name=NAME)


def test_a_name_that_the_client_cannot_use_is_the_services_fault(api):
    with pytest.raises(Nonconformance, match="GetTask over REST"):
        api.call("GetTask", name="task-0")


def test_endless_pages_end(server, api, monkeypatch):
    monkeypatch.setattr(api_module, "MAX_PAGES", 3)
    server.answer = 200, {"nextPageToken": "again"}
    with pytest.raises(Nonconformance, match="has a last page"):
        api.listing("ListJobs", parent=PARENT)
    assert len(server.seen) == 3


def test_a_redirect_is_not_followed(server, api):
    server.answer = 307, b""
    with pytest.raises(Nonconformance, match="redirects"):
        api.call("GetJob", name=NAME)
    assert len(server.seen) == 1


def test_the_users_proxy_is_not_used(server, api, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    server.answer = 200, {"uid": "u"}

    assert api.call("GetJob", name=NAME) == {"uid": "u"}
    ((path, authorization),) = server.seen
    # A proxy is asked for the whole URL.
    assert path.startswith(f"/v1/{NAME}")
    assert authorization == "Bearer secret"


@pytest.mark.parametrize("host", ["service.invalid", "localhost.invalid", "192.0.2.1"])
def test_an_endpoint_off_loopback_is_invalid(host):
    with pytest.raises(ValidationError, match="not a loopback address"):
        Endpoints(grpc="http://localhost:1", rest=f"https://{host}", project="p")


@pytest.mark.parametrize("url", ["http://127.0.0.1:1/", "HTTPS://LocalHost:1", " http://[::1]:1 "])
def test_an_endpoint_on_loopback_is_valid(url):
    assert Endpoints(grpc=url, rest=url, project="p").rest.port == 1


def test_the_exit_code_is_the_newest_whatever_the_order_of_events():
    events = [
        {"eventTime": "2026-01-01T00:00:01.500Z", "taskExecution": {"exitCode": 2}},
        {"eventTime": "2026-01-01T00:00:01Z", "taskExecution": {"exitCode": 1}},
        {"eventTime": "2026-01-01T00:00:02Z"},
    ]
    assert last_exit_codes({"status": {"statusEvents": events}}) == {2}


def test_a_drivers_url_stays_text_in_a_job():
    url = 'x" }\n{{random}}\\1'
    request = Draft().changed('instance.bootDisk.image = "{{boot}}"').request({"boot": url}.get)
    policy = request["job"]["allocationPolicy"]["instances"][0]["policy"]
    assert policy == {"bootDisk": {"image": url}}
