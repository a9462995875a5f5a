"""One call of the JSON API: what it names, its parameters, its body and its preconditions."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from mountproof.fakes.batch.api.http import Reply, Request
from mountproof.fakes.batch.storage.buckets import Bucket, Json, StoredObject
from mountproof.fakes.batch.storage.errors import (
    StorageError,
    check_size,
    invalid,
    not_found,
    required,
)

MAX_JSON_BYTES = 1 << 20

Value = TypeVar("Value")


@dataclass(frozen=True)
class Receiver:
    """Takes a call's body piece by piece, and then gives the answer."""

    write: Callable[[bytes], None]
    finish: Callable[[], Reply]


@dataclass(frozen=True)
class StorageCall:
    request: Request
    buckets: dict[str, Bucket]
    names: dict[str, str]
    """The parts of the path, decoded."""

    def text(self, parameter: str) -> str:
        return self.request.parameters.get(parameter, "")

    def flag(self, parameter: str) -> bool:
        return self.text(parameter).lower() == "true"

    def number(self, parameter: str) -> int | None:
        return whole_number(self.text(parameter) or None, parameter)

    def header(self, name: str) -> str:
        return self.request.headers.get(name, "")

    def length(self, header: str = "content-length") -> int:
        return whole_number(self.header(header) or None, header) or 0

    def bucket(self, part: str = "bucket") -> Bucket:
        if (bucket := self.buckets.get(self.names[part])) is None:
            raise not_found("The specified bucket does not exist.")
        payer = self.text("userProject") or self.header("x-goog-user-project")
        if bucket.requester_pays and not payer:
            message = "Bucket is a requester pays bucket but no user project provided."
            raise StorageError(400, "required", message)
        return bucket

    def stored(self, role: str = "") -> StoredObject:
        """The object in the path, if it meets the preconditions. A copy's has the role `Source`."""
        generation = self.number("sourceGeneration" if role else "generation")
        found = find_object(self.bucket(), self.names["object"], generation)
        self.check_preconditions(found, role)
        return found

    def check_preconditions(self, target: StoredObject | Bucket | None, role: str = "") -> None:
        """An object that does not exist has generation 0, and meets no other precondition."""
        for kind in ("Generation", "Metageneration"):
            actual = getattr(target, kind.lower(), 0 if kind == "Generation" else None)
            if self.number(f"if{role}{kind}Match") not in (None, actual):
                raise precondition_failed()
            if (unwanted := self.number(f"if{role}{kind}NotMatch")) is not None:
                if target is None:
                    raise precondition_failed()
                if unwanted == actual:
                    raise StorageError(304, "notModified", "Not Modified")

    def with_body(self, answer: Callable[[bytes], Reply], limit: int = MAX_JSON_BYTES) -> Receiver:
        check_size(self.length(), limit)
        body = bytearray()

        def write(data: bytes) -> None:
            check_size(len(body) + len(data), limit)
            body.extend(data)

        return Receiver(write, lambda: answer(bytes(body)))

    def with_json(self, answer: Callable[[Json], Reply]) -> Receiver:
        return self.with_body(lambda body: answer(parse_json(body)))


def find_object(bucket: Bucket, name: str, generation: int | None) -> StoredObject:
    found = bucket.objects.get(name)
    if found is None or generation not in (None, 0, found.generation):
        raise not_found(f"No such object: {bucket.name}/{name}")
    return found


def precondition_failed() -> StorageError:
    message = "At least one of the pre-conditions you specified did not hold."
    return StorageError(412, "conditionNotMet", message)


def whole_number(value: object, name: str) -> int | None:
    if value is None:
        return None
    if not re.fullmatch(r"[0-9]{1,19}", str(value)):
        raise invalid(f"Invalid value for {name}: {value!r} is not a whole number.")
    return int(str(value))


def parse_json(body: bytes) -> Json:
    try:
        parsed = json.loads(body.strip() or b"{}")
    except (ValueError, RecursionError) as error:
        raise StorageError(400, "parseError", f"Parse Error: {error}") from None
    if not isinstance(parsed, dict | None):
        raise StorageError(400, "parseError", "Parse Error: the body is not a JSON object.")
    return parsed or {}


def member(parent: Json, name: str, kind: type[Value]) -> Value:
    """A member that must be there."""
    if not (value := parent.get(name)):
        raise required(name)
    if not isinstance(value, kind):
        raise invalid(f"Invalid value for {name}.")
    return value
