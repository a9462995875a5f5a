"""Cloud Storage's JSON API: which call a request is, and what is done around each."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from urllib.parse import unquote

from mountproof.fakes.batch.api.http import Reply, Request
from mountproof.fakes.batch.storage import objects
from mountproof.fakes.batch.storage.batches import batch
from mountproof.fakes.batch.storage.bucket_calls import BucketCalls
from mountproof.fakes.batch.storage.buckets import Bucket, Store
from mountproof.fakes.batch.storage.calls import Receiver, StorageCall
from mountproof.fakes.batch.storage.errors import StorageError, Unimplemented
from mountproof.fakes.batch.storage.listing import list_objects
from mountproof.fakes.batch.storage.uploads import Uploads
from mountproof.fakes.core.journal import Journal

_PATHS = re.compile(r"(/upload|/resumable/upload|/download|/batch)?/storage/v1(/.*)?")
_BUCKET = "/storage/v1/b/{bucket}"
_OBJECT = _BUCKET + "/o/{object}"


def is_storage(path: str) -> bool:
    return _PATHS.fullmatch(path) is not None


class Storage:
    def __init__(
        self, buckets: dict[str, Bucket], store: Store, secret: str, journal: Journal
    ) -> None:
        self._buckets, self._journal = buckets, journal
        bucket_calls, uploads = BucketCalls(store, journal), Uploads(secret)
        self._routes: dict[str, Callable[[StorageCall], Reply | Receiver]] = {
            f"GET (/download)?{_OBJECT}": objects.get,
            f"GET {_BUCKET}/o/?": list_objects,
            f"POST (/resumable)?/upload{_BUCKET}/o": uploads.upload,
            f"PUT (/resumable)?/upload{_BUCKET}/o": uploads.upload,
            f"DELETE (/resumable)?/upload{_BUCKET}/o": uploads.cancel,
            f"DELETE {_OBJECT}": objects.delete,
            f"PATCH {_OBJECT}": objects.patch,
            f"PUT {_OBJECT}": objects.update,
            f"POST {_OBJECT}/compose": objects.compose,
            f"POST {_OBJECT}/copyTo/b/{{target_bucket}}/o/{{target}}": objects.copy,
            f"POST {_OBJECT}/rewriteTo/b/{{target_bucket}}/o/{{target}}": objects.rewrite,
            f"POST {_OBJECT}/moveTo/o/{{target}}": objects.move,
            "POST /batch/storage/v1": lambda call: batch(call, self.answer),
            "GET /storage/v1/b/?": bucket_calls.list,
            "POST /storage/v1/b/?": bucket_calls.insert,
            f"GET {_BUCKET}/?": bucket_calls.get,
            f"PATCH {_BUCKET}": bucket_calls.patch,
            f"DELETE {_BUCKET}": bucket_calls.delete,
            f"GET {_BUCKET}/storageLayout": bucket_calls.layout,
            f"GET {_BUCKET}/iam/testPermissions": bucket_calls.test_permissions,
            # Release 0.1 took a name whose slashes were not escaped.
            f"GET (/download)?{_BUCKET}/o/(?!.*/(acl|iam)(/|$))(?P<object>.+)": objects.get,
            f"DELETE {_BUCKET}/o/(?!.*/acl/)(?P<object>.+)": objects.delete,
        }

    def answer(self, request: Request) -> Reply:
        """For a caller that has the whole request in memory, and wants the whole reply there."""
        try:
            reply = self.begin(request)
            if isinstance(reply, Receiver):
                reply.write(request.body)
                reply = reply.finish()
        except Exception as error:
            reply = self.refusal(request, error)
        self.record(request, reply)
        return replace(reply, body=b"".join(reply.stream), stream=None) if reply.stream else reply

    def begin(self, request: Request) -> Reply | Receiver:
        """Go as far as is possible without the body. Pass what this raises to `refusal`."""
        method = request.headers.get("x-http-method-override", request.method)
        line = f"{'GET' if method == 'HEAD' else method} {request.path}"
        for route, handler in self._routes.items():
            if match := _pattern(route).fullmatch(line):
                names = {part: unquote(name) for part, name in match.groupdict().items()}
                return handler(StorageCall(request, self._buckets, names))
        raise Unimplemented("this Storage call")

    def refusal(self, request: Request, error: Exception) -> Reply:
        call = f"Storage {request.method} {request.path}"
        if not isinstance(error, StorageError):
            self._journal.record_gap(call, f"the fake failed with {error!r}")
            return StorageError(500, "backendError", f"The fake failed with {error!r}").reply()
        if isinstance(error, Unimplemented):
            self._journal.record_gap(call, error.message)
        return error.reply()

    def record(self, request: Request, reply: Reply) -> None:
        call = f"{request.method} {unquote(request.path)} {request.parameters.get('name', '')}"
        self._journal.record("Storage", f"{call.rstrip()} {reply.status}", status=reply.status)


@cache
def _pattern(route: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", route))
