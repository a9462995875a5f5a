"""The three kinds of upload, their limits, and where the bytes are kept."""

import gzip
import json
import random
import socket
import tracemalloc

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from mountproof.fakes.batch.storage import content
from mountproof.fakes.batch.storage.multipart import Parts
from tests.batch_fake.jobs import PATIENCE

CHUNK = 256 << 10
DATA = random.Random(0).randbytes(2 * CHUNK + 5)
RELATED = {"Content-Type": 'multipart/related; boundary="b"'}


def multipart(resource, data):
    return b"--b\r\n\r\n%s\r\n--b\r\n\r\n%s\r\n--b--" % (json.dumps(resource).encode(), data)


def begin(api, **keys):
    return api.upload("resumable", name="a", **keys).headers["Location"]


def send(api, session, span, data=b"", **headers):
    return api.call("PUT", session, {"Content-Range": f"bytes {span}", **headers}, data)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from([b"\r", b"\n", b"-", b"x", b"\n--bx"])).map(b"".join)),
    st.sampled_from([b"\r\n", b"\n"]),
    st.integers(1, 20),
)
def test_parts_are_the_same_however_the_body_is_cut(contents, newline, size):
    lines = [line for each in contents for line in (b"--b", b"A: 1", b"", each)]
    body, found = newline.join([*lines, b"--b--"]), []

    def open_part(headers):
        found.append((headers, bytearray()))
        return found[-1][1].extend

    parts = Parts(RELATED["Content-Type"], open_part)
    for at in range(0, len(body), size):
        parts.write(body[at : at + size])
    parts.close()
    assert found == [({"a": "1"}, each) for each in contents]


def test_a_multipart_upload_may_be_gzipped_as_javas_is(api):
    body = gzip.compress(multipart({"name": "a", "metadata": {"k": "v"}}, DATA))
    stored = api.upload("multipart", headers=RELATED | {"Content-Encoding": "gzip"}, data=body)
    assert (stored.json()["metadata"], api.read("a").content) == ({"k": "v"}, DATA)


@pytest.mark.parametrize(
    "body",
    [
        multipart({"name": "a"}, b"x")[:-7],
        multipart({"name": "a"}, b"x\r\n--b\r\n\r\ny"),
        multipart({"name": "a", "md5Hash": "AAAA"}, b"x"),
        multipart({"name": "a", "crc32c": "AAAAAA=="}, b"x"),
        multipart({"name": 1}, b"x"),
        multipart({}, b"x"),
        b"--b\r\n\r\n{}\r\n--b--",
    ],
)
def test_a_damaged_upload_stores_nothing(api, body):
    assert api.upload("multipart", headers=RELATED, data=body).status_code == 400
    assert api.names() == []


@pytest.mark.parametrize("way", ["plain", "tls", "emulator", "proxy"])
def test_links_name_the_address_that_was_called(api, way):
    fake = api.fake
    origin = {
        "plain": api.origin,
        "tls": f"https://{fake.endpoint}",
        "emulator": fake.environment["STORAGE_EMULATOR_HOST"],
        "proxy": "https://storage.googleapis.com",
    }[way]
    with requests.Session() as client:
        client.trust_env, client.verify = False, fake.ca_file
        client.proxies = {"https": api.origin} if way == "proxy" else {}
        token = {"Authorization": f"Bearer {fake.token}"}
        url = f"{origin}/upload/storage/v1/b/work/o?uploadType=resumable&name=a"
        session = client.post(url, headers=token).headers["Location"]
        assert session.startswith(url)
        link = client.put(session, b"1").json()["mediaLink"]  # A session needs no credentials.
        assert link.startswith(f"{origin}/download/")
        assert client.get(link, headers=token).content == b"1"


def test_the_emulators_address_needs_its_worlds_secret(api):
    anonymous = {"Authorization": ""}
    host = api.fake.environment["STORAGE_EMULATOR_HOST"]
    for url, status in (
        (f"{host}/storage/v1/b/work", 200),
        (f"{host}0/storage/v1/b/work", 401),
        (f"{api.origin}/storage/v1/b/work", 401),
        (f"{api.origin}/storage/v1/b/work?upload_id=a-b", 401),
        (f"{host}/v1/projects/demo/locations", 501),
    ):
        assert api.call("GET", url, anonymous).status_code == status


def test_a_chunk_that_is_sent_again_is_stored_once(api):
    session, size = begin(api), len(DATA)
    assert "Range" not in send(api, session, "*/*").headers
    for span, data in [(f"0-{CHUNK - 1}/*", DATA[:CHUNK])] * 2 + [(f"*/{size}", b"")]:
        reply = send(api, session, span, data)
        assert (reply.status_code, reply.headers["Range"]) == (308, f"bytes=0-{CHUNK - 1}")
    assert api.names() == []
    last, again = (send(api, session, f"7-{size - 1}/{size}", DATA[7:]).json() for _ in range(2))
    assert last == again == send(api, session, "*/*").json()
    assert api.read("a").content == DATA


@pytest.mark.parametrize(
    ("span", "data"), [("*/0", b""), ("0--1/0", b""), ("0-*/*", b"abc"), ("0-2/3", b"abc")]
)
def test_the_ways_to_end_an_upload(api, span, data):
    assert send(api, begin(api), span, data).status_code == 200
    assert api.read("a").content == data


@pytest.mark.parametrize(
    ("span", "data"),
    [
        ("0-1/*", b"ab"),
        ("0-2/3", b"ab"),
        ("0-1/2", b"abc"),
        ("0-2/2", b"abc"),
        ("x", b""),
    ],
)
def test_a_wrong_chunk_is_refused(api, span, data):
    assert (send(api, begin(api), span, data).status_code, api.names()) == (400, [])


def test_a_chunk_that_leaves_a_gap_can_be_sent_again_later(api):
    assert (send(api, begin(api), "1-2/3", b"ab").status_code, api.names()) == (503, [])


def test_a_resumable_upload_is_checked_when_it_ends(api):
    api.put("a", b"first")
    late, damaged, cancelled = begin(api, ifGenerationMatch=0), begin(api), begin(api)
    assert send(api, late, "0-0/1", b"x").status_code == 412
    assert (
        send(api, damaged, "0-0/1", b"x", **{"X-Goog-Hash": "crc32c=AAAAAA=="}).status_code == 400
    )
    assert api.call("DELETE", cancelled).status_code == 499
    assert send(api, cancelled, "0-0/1", b"x").status_code == 499
    assert send(api, f"{cancelled}0", "0-0/1", b"x").status_code == 404
    assert api.read("a").content == b"first"


@pytest.mark.parametrize(
    ("query", "header"),
    [
        ("uploadType=media&name=a", "Content-Length: {size}"),
        ("uploadType=multipart", "Content-Length: {size}0"),
        ("uploadType=resumable&name=a", "Content-Length: 2\r\nX-Upload-Content-Length: {size}"),
        ("{session}", "Content-Length: {size}"),
        ("{session}", "Content-Length: 262144\r\nContent-Range: bytes 0-262143/{size}"),
    ],
)
def test_an_object_over_the_limit_is_refused_before_its_body(api, query, header):
    head = (
        f"POST /upload/storage/v1/b/work/o?{query} HTTP/1.1\r\nHost: h\r\n{header}\r\n"
        f"Expect: 100-continue\r\nAuthorization: Bearer {api.fake.token}\r\n\r\n"
    ).format(size=2**30 + 1, session=begin(api).partition("?")[2])
    host, port = api.fake.endpoint.split(":")
    with socket.create_connection((host, port), PATIENCE) as connection:
        connection.sendall(head.encode())
        with connection.makefile("rb") as reply:
            assert reply.readline().startswith(b"HTTP/1.1 400")
    assert api.fake.world.journal.gaps == []


def test_the_limit_holds_where_no_length_is_announced(api, monkeypatch):
    monkeypatch.setattr(content, "MAX_OBJECT_BYTES", 10)
    assert api.put("a", iter([b"12345", b"67890"])).ok
    assert "exceeds the limit: 10 bytes" in api.put("b", iter([b"12345", b"678901"])).text
    twice = {"sourceObjects": [{"name": "a"}] * 2}
    assert api.object("POST", "c", "/compose", json=twice).status_code == 400
    assert api.names() == ["a"]


def test_an_object_passes_through_without_being_held(api):
    api.put("warm", DATA)
    url = f"{api.fake.environment['STORAGE_EMULATOR_HOST']}/storage/v1/b/work/o/a?alt=media"
    tracemalloc.start()
    try:
        api.put("a", (DATA for _ in range(64)))
        with requests.get(url, stream=True, timeout=PATIENCE, proxies={"http": ""}) as reply:
            size = sum(map(len, reply.iter_content(CHUNK)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert size == 64 * len(DATA) > 8 * peak


def test_a_file_goes_with_the_last_object_that_holds_it(api):
    def files():
        return len(list(api.fake.directory.glob("mountproof-*/*")))

    api.put("a", DATA)
    api.put("a", DATA)
    api.object("POST", "a", "/copyTo/b/work/o/b")
    api.object("DELETE", "a")
    assert (files(), api.read("b").content) == (1, DATA)
    api.object("DELETE", "b")
    assert files() == 0
