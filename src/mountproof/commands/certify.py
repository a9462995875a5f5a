"""`mountproof certify`: pytest with our plugin."""

import pytest

from mountproof.base.exit_status import ExitStatus
from mountproof.config.options import CERTIFY
from mountproof.run.invocation import run_pytest


def run(arguments: list[str]) -> int:
    status = run_pytest(arguments, plugins=("xdist.plugin", "mountproof.run.plugin", CERTIFY))
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED):
        return ExitStatus.USAGE
    return int(status)
