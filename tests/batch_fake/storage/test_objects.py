"""Objects and buckets: versions, times, preconditions, downloads, copies and batches."""

import base64
import gzip
import json
import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mountproof.fakes.batch.api.http import Request
from mountproof.fakes.batch.config import BatchConfig
from mountproof.fakes.batch.world import BatchWorld
from tests.batch_fake.storage.conftest import START

RENAMING = ("/copyTo/b/work/o/b", "/rewriteTo/b/work/o/b", "/moveTo/o/b")


def test_times_are_those_of_writing(api):
    api.put("a")
    api.fake.call("advance", 60)
    read = api.object("GET", "a").json()
    assert read["timeCreated"] == read["updated"] == f"{START}.000Z"
    assert api.list().json()["items"] == [read]
    assert api.read("a").headers["Last-Modified"] == "Wed, 02 Jan 2030 03:04:05 GMT"
    patched = api.object("PATCH", "a", json={"contentType": "text/x"}).json()
    assert (patched["timeCreated"], patched["updated"]) == (
        read["updated"],
        "2030-01-02T03:05:05.000Z",
    )
    assert api.put("a").json()["timeCreated"] == patched["updated"]


def test_bytes_have_generations_and_settings_metagenerations(api):
    first = api.put("a", b"1").json()
    patched = api.object("PATCH", "a", json={"metadata": {"k": "v"}}).json()
    assert (patched["generation"], patched["metageneration"]) == (first["generation"], "2")
    second = api.put("a", b"1").json()
    assert int(second["generation"]) > int(first["generation"])
    assert (second["metageneration"], "metadata" in second) == ("1", False)
    assert len({first["etag"], patched["etag"], second["etag"]}) == 3
    assert [api.call("GET", each["mediaLink"]).status_code for each in (first, second)] == [
        404,
        200,
    ]


def test_a_patch_merges_and_an_update_replaces(api):
    api.put("a", headers={"Content-Type": "text/x"})
    api.object("PATCH", "a", json={"metadata": {"old": "1", "kept": "2"}, "size": "9"})
    as_java_does = {"X-HTTP-Method-Override": "PATCH"}
    changes = {"metadata": {"old": None, "new": ""}}
    patched = api.object("POST", "a", headers=as_java_does, json=changes).json()
    assert patched["metadata"] == {"kept": "2", "new": ""}
    assert (patched["contentType"], patched["size"]) == ("text/x", "0")
    assert "metadata" not in api.object("PUT", "a", json={"contentType": "text/y"}).json()


def resumably(api, **query):
    begun = api.upload("resumable", name="a", **query)
    return api.call("PUT", begun.headers["Location"], data=b"new") if begun.ok else begun


CALLS_ON_A = {
    "get": lambda api, **query: api.object("GET", "a", **query),
    "download": lambda api, **query: api.read("a", **query),
    "delete": lambda api, **query: api.object("DELETE", "a", **query),
    "patch": lambda api, **query: api.object("PATCH", "a", json={}, **query),
    "upload": lambda api, **query: api.put("a", b"new", **query),
    "resumable": lambda api, **query: resumably(api, **query),
    "copy": lambda api, **query: api.object("POST", "b", "/copyTo/b/work/o/a", **query),
    "rewrite": lambda api, **query: api.object("POST", "b", "/rewriteTo/b/work/o/a", **query),
    "compose": lambda api, **query: api.object(
        "POST", "a", "/compose", json={"sourceObjects": [{"name": "b"}]}, **query
    ),
}


@pytest.mark.parametrize("call", CALLS_ON_A.values(), ids=CALLS_ON_A)
def test_a_call_whose_precondition_fails_changes_nothing(api, call):
    api.put("b", b"new")
    before = api.put("a", b"old").json()
    generation = int(before["generation"])
    for name, value, status in (
        ("ifGenerationMatch", 0, 412),
        ("ifGenerationMatch", generation + 1, 412),
        ("ifMetagenerationMatch", 2, 412),
        ("ifGenerationNotMatch", generation, 304),
        ("ifMetagenerationNotMatch", 1, 304),
        ("ifGenerationMatch", "x", 400),
    ):
        assert call(api, **{name: value}).status_code == status
        assert api.object("GET", "a").json() == before
    assert call(api, ifGenerationMatch=generation, ifMetagenerationNotMatch=2).ok


def test_an_absent_object_has_generation_zero(api):
    for name, value in (("ifGenerationMatch", 1), ("ifGenerationNotMatch", 0)):
        error = api.put("a", **{name: value}).json()["error"]
        assert (error["code"], error["errors"][0]["reason"]) == (412, "conditionNotMet")
    assert api.put("a", ifGenerationMatch=0).ok


def test_an_etag_is_a_precondition(api):
    tag = api.put("a").json()["etag"]
    asked = [{"If-Match": tag}, {"If-Match": "other"}, {"If-None-Match": tag}]
    assert [api.read("a", headers=each).status_code for each in asked] == [200, 412, 304]


def test_hashes_are_everywhere_that_clients_check_them(api):
    stored = api.put("a", b"123456789").json()
    assert base64.b64decode(stored["crc32c"]).hex() == "e3069283"  # CRC-32C's check value
    assert base64.b64decode(stored["md5Hash"]).hex() == "25f9e794323b453885f5181f1b624d0b"
    assert api.list().json()["items"] == [api.object("GET", "a").json()] == [stored]
    header = f"crc32c={stored['crc32c']},md5={stored['md5Hash']}"
    assert api.read("a").headers["X-Goog-Hash"] == header


@pytest.mark.parametrize("size", [10, 600_000])
def test_ranges(api, size):
    data = (bytes(range(251)) * 2400)[:size]
    api.put("a", data)
    for span, part in (
        ("1-2", data[1:3]),
        ("3-", data[3:]),
        ("-4", data[-4:]),
        ("-999999", data),
        ("9-999999", data[9:]),
    ):
        reply = api.read("a", headers={"Range": f"bytes={span}"})
        assert (reply.status_code, reply.content) == (206, part)
    assert reply.headers["Content-Range"] == f"bytes 9-{size - 1}/{size}"
    assert api.read("a", headers={"Range": f"bytes={size}-"}).status_code == 416
    assert api.read("a", headers={"Range": "bytes=5-2"}).content == data


def test_a_gzipped_object_is_unpacked_for_a_client_that_cannot(api):
    api.put("a", gzip.compress(b"text"), contentEncoding="gzip")
    for accepted, encoding in (("gzip", "gzip"), ("identity", None)):
        reply = api.read("a", headers={"Accept-Encoding": accepted})
        assert (reply.content, reply.headers.get("Content-Encoding")) == (b"text", encoding)


@pytest.mark.parametrize("suffix", RENAMING)
def test_a_copy_has_the_bytes_and_settings_of_its_source(api, suffix):
    source = api.put("a", b"x" * 5000, headers={"Content-Type": "text/x"}).json()
    assert api.object("POST", "a", suffix, ifSourceGenerationMatch=1).status_code == 412
    assert api.object("POST", "a", suffix, sourceGeneration=1).status_code == 404
    assert api.object("POST", "a", suffix, ifSourceGenerationMatch=source["generation"]).ok
    assert api.object("DELETE", "a").status_code == (404 if "move" in suffix else 204)
    copy = api.read("b")
    assert (copy.content, copy.headers["Content-Type"]) == (b"x" * 5000, "text/x")


def test_a_composed_object_has_a_crc_and_no_md5(api):
    def compose(*names):
        return api.object(
            "POST", "c", "/compose", json={"sourceObjects": [{"name": n} for n in names]}
        )

    api.put("a", b"1234")
    api.put("b", b"56789")
    composed = compose("a", "b").json()
    assert (composed["crc32c"], "md5Hash" in composed) == ("4waSgw==", False)
    assert compose("c", "a").json()["componentCount"] == 3
    assert api.read("c").content == b"1234567891234"
    assert [compose(*names).status_code for names in ("", "a" * 33, "az")] == [400, 400, 404]


@pytest.mark.parametrize("name", ["a b+c%2F?#&=", "é/日本/", "a/compose", "../x", "/", "x" * 1024])
def test_any_legal_name_comes_back(api, name):
    link = api.put(name, b"1").json()["mediaLink"]
    assert (api.names(), api.call("GET", link).content) == ([name], b"1")


@pytest.mark.parametrize("name", ["", ".", "..", "a\nb", "é" * 513, ".well-known/acme-challenge/a"])
def test_an_illegal_name_is_refused(api, name):
    assert (api.put(name).status_code, api.names()) == (400, [])


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"[" * 100_000,
        b'{"metadata": 1}',
        b'{"metadata": {"a": {}}}',
        b'{"metadata": {"a": "%s"}}' % (b"x" * 8192),
        b'{"contentType": "a\\r\\nSet-Cookie: b"}',
        b'{"cacheControl": 1}',
    ],
    ids=lambda body: body[:30],
)
def test_bad_settings_are_the_clients_error(api, body):
    api.put("a")
    assert api.object("PATCH", "a", data=body).status_code == 400


def test_a_bucket_comes_and_goes(api):
    def create(name, **query):
        return api.call("POST", "/storage/v1/b", json={"name": name}, **query).status_code

    assert [create("new"), create("new", project="demo"), create("new", project="demo")] == [
        400,
        200,
        409,
    ]
    illegal = ["ab", "Upper", "a" * 64, "-ab", "a..b", "192.168.5.4", "goog-x", "my-google", 7]
    assert {create(name, project="demo") for name in illegal} == {400}
    api.put("a")
    deleted = [api.call("DELETE", f"/storage/v1/b/{name}") for name in ("work", "new", "new")]
    assert [reply.status_code for reply in deleted] == [409, 204, 404]
    listed = api.call("GET", "/storage/v1/b", project="demo").json()["items"]
    assert [bucket["name"] for bucket in listed] == ["work"]


@pytest.mark.parametrize("call", CALLS_ON_A.values(), ids=CALLS_ON_A)
def test_a_requester_pays_bucket_needs_a_project(api, call):
    api.fake.call("add_bucket", "work", {"a": "", "b": ""}, requester_pays=True)
    assert "requester pays bucket but no user project" in call(api).json()["error"]["message"]
    assert call(api, userProject="demo").ok


def batch(api, *lines, **headers):
    parts = [f"--b\r\nContent-ID: <{n}>\r\n\r\n{line}\r\n\r\n\r\n" for n, line in enumerate(lines)]
    kind = {"Content-Type": "multipart/mixed; boundary=b", **headers}
    return api.call("POST", "/batch/storage/v1", kind, "".join(parts) + "--b--")


def test_a_batchs_credentials_may_be_in_its_calls_as_javas_are(api):
    api.put("a")
    line = "DELETE /storage/v1/b/work/o/a HTTP/1.1\r\nauthorization: Bearer "
    for token, status, names in (("wrong", 401, ["a"]), (api.fake.token, 200, [])):
        reply = batch(api, line + token, Authorization=None)
        assert (reply.status_code, api.names()) == (status, names)


def test_each_call_of_a_batch_has_its_own_answer(api):
    api.put("a")
    path = "/storage/v1/b/work/o/a HTTP/1.1"
    reply = batch(api, f"GET {api.origin}{path}", f"DELETE {path}", f"DELETE {path}")
    answers = re.findall(r"<response-(\d)>\r\n\r\nHTTP/1.1 (\d+)", reply.text)
    assert answers == [("0", "200"), ("1", "204"), ("2", "404")]


@pytest.mark.parametrize(
    "more", [["GET /storage/v1/b/work"] * 100, ["GET /storage/v1/b/work/o/a?alt=media"], ["hello"]]
)
def test_a_batch_that_google_refuses_does_nothing(api, more):
    api.put("a")
    assert batch(api, "DELETE /storage/v1/b/work/o/a", *more).status_code == 400
    assert api.names() == ["a"]


def test_only_a_call_that_google_would_serve_is_a_gap(api):
    assert api.read("absent").status_code == 404
    assert api.fake.world.journal.gaps == []
    assert api.object("GET", "a", "/acl").status_code == 501
    assert (
        api.call("PATCH", "/storage/v1/b/work", json={"versioning": {"enabled": True}}).status_code
        == 501
    )
    assert len(api.fake.world.journal.gaps) == 2


MEMBERS = [
    *("name", "metadata", "contentType", "md5Hash", "crc32c", "billing", "versioning", "location"),
    *("sourceObjects", "destination", "generation", "objectPreconditions", "ifGenerationMatch"),
]
ODD = st.sampled_from(["a", "work", "", "-1", "9" * 30, "\ud800", "é", "\0", "true", 1, 1.5, None])
VALUES = st.recursive(
    ODD,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(MEMBERS), inner),
    max_leaves=5,
)
ROUTES = [
    "POST /storage/v1/b",
    "PATCH /storage/v1/b/work",
    "GET /storage/v1/b/work/o",
    "PATCH /storage/v1/b/work/o/a",
    "POST /storage/v1/b/work/o/%ff/compose",
    "POST /storage/v1/b/work/o/a/rewriteTo/b/work/o/%00",
    "POST /upload/storage/v1/b/work/o",
    "POST /batch/storage/v1",
]
PARAMETERS = ["name", "generation", "maxResults", "pageToken", "matchGlob", "contentEncoding"]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from(ROUTES),
    st.dictionaries(st.sampled_from(PARAMETERS), ODD, max_size=2),
    st.dictionaries(st.sampled_from(MEMBERS), VALUES, max_size=3),
)
def test_no_request_makes_the_fake_fail(route, query, body):
    world = BatchWorld(BatchConfig(buckets={"work": {"files": {"a": "1"}}}), Path())
    method, path = route.split()
    query = urlencode({"project": "demo", "uploadType": "resumable", **query}, errors="replace")
    world.router.storage.answer(Request(method, "", path, query, {}, json.dumps(body).encode()))
    assert world.journal.gaps == []
