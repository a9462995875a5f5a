"""Read a stored certificate of any released format. It may come from a stranger."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mountproof.base.errors import UsageError
from mountproof.base.limits import MAX_CERTIFICATE_BYTES, MIB
from mountproof.report.certificate import FORMAT, Certificate


class Unreadable(Exception):
    """A file is there, but is no certificate."""


def read_certificate(path: Path) -> tuple[dict[str, Any], Certificate]:
    """The document as stored, which the seal covers, and what it means."""
    try:
        document = json.loads(read_limited(path))
        if isinstance(document, dict) and document.get("format") in range(FORMAT + 1, 1000):
            raise UsageError(f"{path}: format {document['format']} needs a newer mountproof")
        return document, Certificate.model_validate(document)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        member = ".".join(map(str, problem["loc"]))
        raise Unreadable(f"not a certificate: {member}: {problem['msg']}") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"not a certificate: {error}") from None


def read_limited(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_CERTIFICATE_BYTES + 1)
    if len(content) > MAX_CERTIFICATE_BYTES:
        raise ValueError(f"larger than the limit of {MAX_CERTIFICATE_BYTES // MIB} MiB")
    return content
