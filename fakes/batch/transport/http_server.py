"""REST, Storage and OAuth over HTTP/1.1. Imported when the first such client connects."""

import asyncio
import logging
from urllib.parse import parse_qs

from aiohttp import web
from aiohttp.http import HttpProcessingError

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.api.http import Reply, Request, error_reply, json_reply, too_large
from mountproof.fakes.batch.storage.buckets import MAX_OBJECT_BYTES
from mountproof.fakes.batch.storage.json_api import is_storage
from mountproof.fakes.batch.transport import rest
from mountproof.fakes.batch.transport.auth import Authenticator
from mountproof.fakes.batch.transport.calls import MAX_REQUEST_BYTES

MAX_LINE_BYTES = 65_536
MAX_ASSERTION_BYTES = 16_384

# A client's malformed request is answered, and is no news for the fake's own log.
_LOG = logging.getLogger(__name__)
_LOG.addFilter(
    lambda line: not (line.exc_info and isinstance(line.exc_info[1], HttpProcessingError))
)


class HttpServer:
    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator
        self._server = web.Server(
            self._handle,
            access_log=None,
            logger=_LOG,
            handler_cancellation=True,
            max_line_size=MAX_LINE_BYTES,
        )

    def new_protocol(self) -> asyncio.Protocol:
        return self._server()

    async def _handle(self, incoming: web.BaseRequest) -> web.Response:
        try:
            reply = await self._answer(incoming)
        except ApiError as error:
            reply = error_reply(error)
        headers = {"Content-Type": reply.content_type, **reply.headers}
        return web.Response(status=reply.status, body=reply.body, headers=headers)

    async def _answer(self, incoming: web.BaseRequest) -> Reply:
        if incoming.path in ("/token", "/oauth2/v4/token"):
            return self._grant(await _read(incoming, MAX_ASSERTION_BYTES))
        router = self._authenticator.authenticate(incoming.headers.get("Authorization", ""))
        if is_storage(incoming.rel_url.raw_path):
            return router.storage.answer(await _request(incoming, MAX_OBJECT_BYTES))
        request = await _request(incoming, MAX_REQUEST_BYTES)
        call = rest.open_call(router, request)
        await call.wait_for_release()
        return rest.answer(call, request)

    def _grant(self, form: bytes) -> Reply:
        assertion = parse_qs(form.decode("latin-1")).get("assertion", [""])[0]
        secret = self._authenticator.authenticate(assertion).secret
        return json_reply({"access_token": secret, "token_type": "Bearer", "expires_in": 3599})


async def _request(incoming: web.BaseRequest, limit: int) -> Request:
    url = incoming.rel_url
    return Request(
        incoming.method,
        incoming.host.partition(":")[0],
        url.raw_path,
        url.raw_query_string,
        {name.lower(): value for name, value in incoming.headers.items()},
        await _read(incoming, limit),
    )


async def _read(incoming: web.BaseRequest, limit: int) -> bytes:
    if (incoming.content_length or 0) > limit:
        raise too_large(limit)
    if incoming.headers.get("Expect", "").lower() == "100-continue":
        await incoming.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    try:
        while chunk := await incoming.content.readany():
            body += chunk
            if len(body) > limit:
                raise too_large(limit)
    except (web.RequestPayloadError, HttpProcessingError) as error:
        raise ApiError(Code.INVALID_ARGUMENT, f"The body cannot be read: {error}") from None
    return bytes(body)
