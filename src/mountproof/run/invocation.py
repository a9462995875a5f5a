"""pytest on the packaged features, cut off from the caller's own set-up."""

import os
from collections.abc import Sequence

import pytest

from mountproof.base.package import folder

PLUGINS = (
    "no:cacheprovider",
    "no:tmpdir",  # With workers it would prune the folders of the user's own pytest runs.
    "no:unraisableexception",  # It ends each process with five full garbage collections.
    "pytest_bdd.plugin",
)


def run_pytest(
    arguments: Sequence[str], plugins: Sequence[str] = (), plugin_objects: Sequence[object] = ()
) -> int:
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    # Or a vendor's queue.py, in the current folder, would replace the library's in each worker.
    os.environ["PYTHONSAFEPATH"] = "1"
    features = folder("features")
    return pytest.main(
        [
            f"--config-file={features / 'suite.ini'}",
            f"--rootdir={features}",
            f"--confcutdir={features}",
            "--disable-plugin-autoload",
            "--assert=plain",
            *(word for plugin in (*PLUGINS, *plugins) for word in ("-p", plugin)),
            str(features / "test_conformance.py"),
            *arguments,
        ],
        plugin_objects,
    )
