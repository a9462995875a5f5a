from urllib.parse import quote

import pytest
import requests

from mountproof.fakes.batch.embedded import serve
from tests.batch_fake.jobs import PATIENCE

START = "2030-01-02T03:04:05"


class Api:
    """The bucket `work` of a served world, over plain HTTP."""

    def __init__(self, fake, session):
        self.fake, self.origin, self._session = fake, f"http://{fake.endpoint}", session

    def call(self, method, path, headers=(), data=None, json=None, **query):
        url = path if "://" in path else self.origin + path
        headers = {"Authorization": f"Bearer {self.fake.token}", **dict(headers)}
        keys = {"params": query, "headers": headers, "data": data, "json": json}
        return self._session.request(method, url, timeout=PATIENCE, allow_redirects=False, **keys)

    def object(self, method, name, suffix="", **keys):
        return self.call(method, f"/storage/v1/b/work/o/{quote(name, safe='')}{suffix}", **keys)

    def upload(self, kind, **keys):
        return self.call("POST", "/upload/storage/v1/b/work/o", uploadType=kind, **keys)

    def put(self, name, data=b"", **keys):
        return self.upload("media", name=name, data=data, **keys)

    def read(self, name, **keys):
        return self.object("GET", name, alt="media", **keys)

    def list(self, **query):
        return self.call("GET", "/storage/v1/b/work/o", **query)

    def names(self, **query):
        return [item["name"] for item in self.list(**query).json().get("items", ())]


@pytest.fixture
def api():
    config = {"frozen_at": START, "buckets": {"work": {}}}
    with serve(config=config) as fake, requests.Session() as session:
        session.trust_env = False
        yield Api(fake, session)
