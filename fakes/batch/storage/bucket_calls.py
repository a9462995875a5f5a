"""The calls on buckets."""

import re
from dataclasses import dataclass

from mountproof.fakes.batch.api.http import Reply, json_reply
from mountproof.fakes.batch.api.names import PROJECT_NUMBER
from mountproof.fakes.batch.storage.buckets import Bucket, Json, Store
from mountproof.fakes.batch.storage.calls import Receiver, StorageCall, member
from mountproof.fakes.batch.storage.errors import StorageError, Unimplemented, invalid, required
from mountproof.fakes.batch.storage.listing import list_reply
from mountproof.fakes.batch.storage.resources import etag, merged, timestamp
from mountproof.fakes.core.journal import Journal

_NAME = re.compile(r"(?!goog|.*google|[0-9]+(\.[0-9]+){3}$)[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]")


@dataclass
class BucketCalls:
    store: Store
    journal: Journal

    def list(self, call: StorageCall) -> Reply:
        _require_project(call)
        items = {name: _bucket_json(call, each) for name, each in call.buckets.items()}
        return list_reply(call, "storage#buckets", items)

    def insert(self, call: StorageCall) -> Receiver:
        _require_project(call)
        return call.with_json(lambda resource: self._insert(call, resource))

    def get(self, call: StorageCall) -> Reply:
        return json_reply(_bucket_json(call, _checked(call)))

    def patch(self, call: StorageCall) -> Receiver:
        return call.with_json(lambda resource: self._patch(call, resource))

    def delete(self, call: StorageCall) -> Reply:
        if (bucket := _checked(call)).objects:
            raise StorageError(409, "conflict", "The bucket you tried to delete is not empty.")
        del call.buckets[bucket.name]
        return Reply(204)

    def layout(self, call: StorageCall) -> Reply:
        bucket = _bucket_json(call, call.bucket())
        place = {name: bucket[name] for name in ("location", "locationType")}
        return json_reply({"kind": "storage#storageLayout", "bucket": bucket["name"], **place})

    def test_permissions(self, call: StorageCall) -> Reply:
        """There is no IAM, so the caller has all that it asks about."""
        call.bucket()
        asked = re.findall(r"(?:^|&)permissions=([\w.]+)", call.request.query)
        return json_reply({"kind": "storage#testIamPermissionsResponse", "permissions": asked})

    def _insert(self, call: StorageCall, resource: Json) -> Reply:
        name = member(resource, "name", str)
        if not _NAME.fullmatch(name) or not all(0 < len(part) < 64 for part in name.split(".")):
            raise invalid(f"Invalid bucket name: {name!r}")
        if name in call.buckets:
            message = (
                "Your previous request to create the named bucket succeeded and you already own it."
            )
            raise StorageError(409, "conflict", message)
        bucket = Bucket(name, self.store)
        _configure(bucket, resource)
        call.buckets[name] = bucket
        self.journal.record("bucket created", name)
        return json_reply(_bucket_json(call, bucket))

    def _patch(self, call: StorageCall, resource: Json) -> Reply:
        _configure(bucket := _checked(call), resource)
        bucket.metageneration += 1
        bucket.updated = self.store.clock.now()
        return json_reply(_bucket_json(call, bucket))


def _require_project(call: StorageCall) -> None:
    if not call.text("project"):
        raise required("project")


def _checked(call: StorageCall) -> Bucket:
    call.check_preconditions(bucket := call.bucket())
    return bucket


def _configure(bucket: Bucket, resource: Json) -> None:
    for feature in ("versioning", "hierarchicalNamespace"):
        if resource.get(feature) and member(resource, feature, dict).get("enabled"):
            raise Unimplemented(f"a bucket's {feature}")
    if resource.get("billing"):
        bucket.requester_pays = bool(member(resource, "billing", dict).get("requesterPays"))
    bucket.settings = merged(bucket.settings, resource)


def _bucket_json(call: StorageCall, bucket: Bucket) -> Json:
    location = str(bucket.settings.get("location", "US")).upper()
    return {
        "storageClass": "STANDARD",
        **bucket.settings,
        "kind": "storage#bucket",
        "selfLink": f"{call.request.origin}/storage/v1/b/{bucket.name}",
        "id": bucket.name,
        "name": bucket.name,
        "projectNumber": PROJECT_NUMBER,
        "metageneration": str(bucket.metageneration),
        "location": location,
        "locationType": "region" if "-" in location else "multi-region",
        "etag": etag(bucket.metageneration),
        "timeCreated": timestamp(bucket.created),
        "updated": timestamp(bucket.updated),
        "billing": {"requesterPays": bucket.requester_pays},
    }
