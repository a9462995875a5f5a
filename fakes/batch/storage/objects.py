"""The calls on objects that exist: get, change, delete, copy and compose."""

from dataclasses import replace

from mountproof.fakes.batch.api.http import Reply, json_reply
from mountproof.fakes.batch.storage.buckets import Bucket, Json, StoredObject
from mountproof.fakes.batch.storage.calls import (
    Receiver,
    StorageCall,
    find_object,
    member,
    precondition_failed,
    whole_number,
)
from mountproof.fakes.batch.storage.content import MAX_OBJECT_BYTES
from mountproof.fakes.batch.storage.downloads import download
from mountproof.fakes.batch.storage.errors import check_size, invalid
from mountproof.fakes.batch.storage.resources import (
    check_hashes,
    check_name,
    etag,
    object_json,
    settings_in,
)

MAX_COMPONENTS = 32


def get(call: StorageCall) -> Reply:
    stored = call.stored()
    tag = etag(stored.generation, stored.metageneration)
    if (wanted := call.header("if-match")) not in ("", "*") and tag not in wanted:
        raise precondition_failed()
    if tag in call.header("if-none-match"):
        return Reply(304)
    if call.text("alt") == "media":
        return download(call, stored)
    return json_reply(object_json(call, call.bucket(), stored))


def delete(call: StorageCall) -> Reply:
    call.bucket().objects.pop(call.stored().name, None)
    return Reply(204)


def patch(call: StorageCall) -> Receiver:
    return call.with_json(lambda body: _change(call, settings_in(body, call.stored().settings)))


def update(call: StorageCall) -> Receiver:
    return call.with_json(lambda body: _change(call, settings_in(body)))


def _change(call: StorageCall, settings: Json) -> Reply:
    bucket, old = call.bucket(), call.stored()
    now = bucket.store.clock.now()
    new = replace(old, settings=settings, metageneration=old.metageneration + 1, updated=now)
    bucket.objects[new.name] = new
    return json_reply(object_json(call, bucket, new))


def copy(call: StorageCall) -> Receiver:
    return call.with_json(lambda body: json_reply(_copy(call, body)))


def rewrite(call: StorageCall) -> Receiver:
    """It is always done in one call."""

    def answer(body: Json) -> Reply:
        resource = _copy(call, body)
        sizes = dict.fromkeys(("totalBytesRewritten", "objectSize"), resource["size"])
        reply = {"kind": "storage#rewriteResponse", **sizes, "done": True, "resource": resource}
        return json_reply(reply)

    return call.with_json(answer)


def move(call: StorageCall) -> Reply:
    if call.names["object"] == call.names["target"]:
        raise invalid("Source and destination object names must be different.")
    resource = _copy(call, {}, "bucket")
    call.bucket().objects.pop(call.names["object"], None)
    return json_reply(resource)


def _copy(call: StorageCall, body: Json, destination: str = "target_bucket") -> Json:
    source, bucket = call.stored("Source"), call.bucket(destination)
    name = check_name(call.names["target"])
    call.check_preconditions(bucket.objects.get(name))
    settings = settings_in(body) or source.settings
    return object_json(call, bucket, bucket.put(name, source.content, settings, source.components))


def compose(call: StorageCall) -> Receiver:
    return call.with_json(lambda body: _compose(call, body))


def _compose(call: StorageCall, body: Json) -> Reply:
    bucket, name = call.bucket(), check_name(call.names["object"])
    sources = _components(bucket, member(body, "sourceObjects", list))
    resource = member(body, "destination", dict) if body.get("destination") else {}
    call.check_preconditions(bucket.objects.get(name))
    check_size(sum(each.content.size for each in sources), MAX_OBJECT_BYTES)
    content = bucket.store.spool.save(chunk for each in sources for chunk in each.content.chunks())
    check_hashes(content, resource)
    count = min(sum(each.components or 1 for each in sources), 2**31 - 1)
    stored = bucket.put(name, content, settings_in(resource), count)
    for each in sources if body.get("deleteSourceObjects") else ():
        if each.name != name:
            bucket.objects.pop(each.name, None)
    return json_reply(object_json(call, bucket, stored))


def _components(bucket: Bucket, sources: list[object]) -> list[StoredObject]:
    if len(sources) > MAX_COMPONENTS:
        raise invalid(
            f"The number of source components provided ({len(sources)}) "
            f"exceeds the maximum ({MAX_COMPONENTS})"
        )
    return [_component(bucket, source) for source in sources]


def _component(bucket: Bucket, source: object) -> StoredObject:
    if not isinstance(source, dict):
        raise invalid("Invalid value for sourceObjects.")
    generation = whole_number(source.get("generation"), "generation")
    found = find_object(bucket, member(source, "name", str), generation)
    if source.get("objectPreconditions"):
        wanted = member(source, "objectPreconditions", dict).get("ifGenerationMatch")
        if whole_number(wanted, "ifGenerationMatch") not in (None, found.generation):
            raise precondition_failed()
    return found
