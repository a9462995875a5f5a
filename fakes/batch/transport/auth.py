"""Which world a request belongs to."""

import base64
import json
from functools import lru_cache

from mountproof.fakes.batch.api.errors import ApiError, Code
from mountproof.fakes.batch.transport.calls import Router

MAX_TOKEN_CHARACTERS = 4096


class Authenticator:
    """A bearer token is an open world's secret, or a JWT with that as its key id."""

    def __init__(self) -> None:
        self.by_secret: dict[str, Router] = {}

    def authenticate(self, authorization: str) -> Router:
        token = authorization.rpartition(" ")[2][:MAX_TOKEN_CHARACTERS]
        if router := self.by_secret.get(token) or self.by_secret.get(_key_id(token)):
            return router
        raise ApiError(Code.UNAUTHENTICATED, "Request had invalid authentication credentials.")


def _key_id(token: str) -> str:
    return _key_id_in(token.partition(".")[0])


@lru_cache(maxsize=64)
def _key_id_in(header: str) -> str:
    try:
        return str(json.loads(base64.urlsafe_b64decode(header + "=="))["kid"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
