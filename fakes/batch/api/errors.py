"""Google's canonical errors."""

from enum import IntEnum


class Code(IntEnum):
    CANCELLED = 1
    UNKNOWN = 2
    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    OUT_OF_RANGE = 11
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    DATA_LOSS = 15
    UNAUTHENTICATED = 16


HTTP_STATUS = {
    Code.CANCELLED: 499,
    Code.UNKNOWN: 500,
    Code.INVALID_ARGUMENT: 400,
    Code.DEADLINE_EXCEEDED: 504,
    Code.NOT_FOUND: 404,
    Code.ALREADY_EXISTS: 409,
    Code.PERMISSION_DENIED: 403,
    Code.RESOURCE_EXHAUSTED: 429,
    Code.FAILED_PRECONDITION: 400,
    Code.ABORTED: 409,
    Code.OUT_OF_RANGE: 400,
    Code.UNIMPLEMENTED: 501,
    Code.INTERNAL: 500,
    Code.UNAVAILABLE: 503,
    Code.DATA_LOSS: 500,
    Code.UNAUTHENTICATED: 401,
}

# gRPC carries the message in a header, and clients drop headers over 8 KiB.
MAX_MESSAGE_CHARACTERS = 600


class ApiError(Exception):
    def __init__(self, code: Code, message: str) -> None:
        self.code = code
        self.message = message[:MAX_MESSAGE_CHARACTERS].encode(errors="replace").decode()
        super().__init__(self.message)


def invalid(field: str, reason: str) -> ApiError:
    return ApiError(Code.INVALID_ARGUMENT, f"{field} field is invalid. {reason}")


def not_found(name: str) -> ApiError:
    return ApiError(Code.NOT_FOUND, f"Resource '{name}' was not found")
