"""Storage's errors, which have a `reason` where Google's other services have a status name."""

from mountproof.fakes.batch.api.http import Reply, json_reply


class StorageError(Exception):
    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status, self.reason, self.message = status, reason, message[:2000]

    def reply(self) -> Reply:
        if self.status == 304:
            return Reply(304)
        cause = {"message": self.message, "domain": "global", "reason": self.reason}
        error = {"code": self.status, "message": self.message, "errors": [cause]}
        return json_reply({"error": error}, self.status)


class Unimplemented(StorageError):
    """Google would have served the call."""

    def __init__(self, what: str) -> None:
        super().__init__(501, "notImplemented", f"The fake does not implement {what}.")


def invalid(message: str) -> StorageError:
    return StorageError(400, "invalid", message)


def required(parameter: str) -> StorageError:
    return StorageError(400, "required", f"Required parameter: {parameter}")


def not_found(message: str) -> StorageError:
    return StorageError(404, "notFound", message)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise invalid(f"Request payload size exceeds the limit: {limit} bytes.")
