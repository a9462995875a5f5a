"""Objects as JSON: what a client may set, and what it is shown."""

import base64
import re
from datetime import datetime
from urllib.parse import quote

from mountproof.fakes.batch.storage.buckets import Bucket, Json, StoredObject
from mountproof.fakes.batch.storage.calls import StorageCall
from mountproof.fakes.batch.storage.content import Content
from mountproof.fakes.batch.storage.errors import invalid, required

MAX_NAME_BYTES = 1024
MAX_METADATA_BYTES = 8192
DEFAULT_TYPE = "application/octet-stream"
HEADERS = {
    "cacheControl": "Cache-Control",
    "contentDisposition": "Content-Disposition",
    "contentEncoding": "Content-Encoding",
    "contentLanguage": "Content-Language",
    "contentType": "Content-Type",
}
"""The settings that a download carries as headers."""
_TEXTS = (*HEADERS, "customTime", "storageClass")


def check_name(name: object) -> str:
    if not name:
        raise required("name")
    if not isinstance(name, str) or re.search("[\r\n\ud800-\udfff]", name):
        raise invalid(f"Disallowed unicode characters present in object name {name!r}")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise invalid(f"The maximum object name length is {MAX_NAME_BYTES} bytes.")
    if name in (".", "..") or name.startswith(".well-known/acme-challenge/"):
        raise invalid(f"The specified object name is not valid: {name!r}")
    return name


def merged(old: Json, patch: Json) -> Json:
    """A JSON merge patch, two levels deep: null removes a member."""
    new = old | patch
    for name, value in patch.items():
        if isinstance(value, dict):
            inner = (old[name] if isinstance(old.get(name), dict) else {}) | value
            new[name] = {key: each for key, each in inner.items() if each is not None}
    return {name: value for name, value in new.items() if value not in (None, "", {})}


def settings_in(resource: Json, old: Json | None = None) -> Json:
    given = {name: resource[name] for name in (*_TEXTS, "metadata") if name in resource}
    settings = merged(old or {}, given)
    for name, value in settings.items():
        if name == "metadata":
            settings[name] = _checked_metadata(value)
        elif not isinstance(value, str) or not value.isprintable():
            raise invalid(f"Invalid value for {name}: {value!r}")
    return settings


def _checked_metadata(metadata: object) -> dict[str, str]:
    if not isinstance(metadata, dict) or any(isinstance(v, dict | list) for v in metadata.values()):
        raise invalid("Invalid value for metadata: it maps names to strings.")
    texts = {key: str(value) for key, value in metadata.items()}
    if len("".join([*texts, *texts.values()]).encode(errors="replace")) > MAX_METADATA_BYTES:
        raise invalid(f"Custom metadata exceeds the limit of {MAX_METADATA_BYTES} bytes.")
    return texts


def check_hashes(content: Content, resource: Json, header: str = "") -> None:
    """Compare with what the client announced, in the resource or in X-Goog-Hash."""
    in_header = dict(re.findall(r"(md5|crc32c)=([^\s,]+)", header))
    for label, actual, claims in (
        ("MD5 hash", content.md5, (resource.get("md5Hash"), in_header.get("md5"))),
        ("CRC32C", content.crc32c, (resource.get("crc32c"), in_header.get("crc32c"))),
    ):
        for claim in claims:
            if claim and claim != actual:
                raise invalid(
                    f'Provided {label} "{claim}" doesn\'t match calculated {label} "{actual}".'
                )


def timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def etag(*versions: int) -> str:
    return base64.b64encode(b"".join(version.to_bytes(8) for version in versions)).decode()


def object_json(call: StorageCall, bucket: Bucket, stored: StoredObject) -> Json:
    origin, content = call.request.origin, stored.content
    path = f"/storage/v1/b/{bucket.name}/o/{quote(stored.name, safe='')}"
    return {
        "kind": "storage#object",
        "id": f"{bucket.name}/{stored.name}/{stored.generation}",
        "selfLink": f"{origin}{path}",
        "mediaLink": f"{origin}/download{path}?generation={stored.generation}&alt=media",
        "name": stored.name,
        "bucket": bucket.name,
        "generation": str(stored.generation),
        "metageneration": str(stored.metageneration),
        "contentType": DEFAULT_TYPE,
        "storageClass": "STANDARD",
        "size": str(content.size),
        **(
            {"componentCount": stored.components} if stored.components else {"md5Hash": content.md5}
        ),
        "crc32c": content.crc32c,
        "etag": etag(stored.generation, stored.metageneration),
        "timeCreated": timestamp(stored.created),
        "updated": timestamp(stored.updated),
        "timeStorageClassUpdated": timestamp(stored.created),
        **stored.settings,
    }
