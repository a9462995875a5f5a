"""`mountproof certify`: pytest on the packaged features, cut off from the caller's own set-up."""

import os

import pytest

from mountproof.base.exit_status import ExitStatus
from mountproof.base.package import folder
from mountproof.config.options import CERTIFY


def run(arguments: list[str]) -> int:
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    # Or a vendor's queue.py, in the current folder, would replace the library's in each worker.
    os.environ["PYTHONSAFEPATH"] = "1"
    features = folder("features")
    plugins = (
        "no:cacheprovider",
        "no:tmpdir",  # With workers it would prune the folders of the user's own pytest runs.
        "no:unraisableexception",  # It ends each process with five full garbage collections.
        "pytest_bdd.plugin",
        "xdist.plugin",
        "mountproof.run.plugin",
        CERTIFY,
    )
    status = pytest.main(
        [
            f"--config-file={features / 'suite.ini'}",
            f"--rootdir={features}",
            f"--confcutdir={features}",
            "--disable-plugin-autoload",
            "--assert=plain",
            *(word for plugin in plugins for word in ("-p", plugin)),
            str(features / "test_conformance.py"),
            *arguments,
        ]
    )
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED):
        return ExitStatus.USAGE
    return int(status)
