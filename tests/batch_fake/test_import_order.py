"""The fake puts off part of importing Google's libraries, which their users must not notice."""

import sys

import pytest

from tests.support import output_of

FAKE_FIRST = "from mountproof.fakes.batch.api import messages; messages.logging_type('LogEntry')"


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("batch_v1", "BatchServiceClient"),
        ("batch_v1.services.batch_service.transports", "BatchServiceGrpcTransport"),
        ("logging_v2", "Client"),
        ("logging_v2.services.logging_service_v2", "LoggingServiceV2Client"),
    ],
)
def test_a_client_can_be_imported_after_the_fake(module, name):
    program = f"{FAKE_FIRST}; from google.cloud.{module} import {name}; print({name}.__name__)"
    assert output_of(sys.executable, "-c", program) == f"{name}\n"
