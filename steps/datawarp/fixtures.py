"""What the suite's steps share within a scenario."""

from collections.abc import Callable, Iterator
from functools import partial

import pytest

from mountproof.run.context import Context
from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.datawarp.history import History
from mountproof.steps.datawarp.home import Home
from mountproof.steps.datawarp.scripts import Scripts
from mountproof.steps.datawarp.snapshot import take_snapshot


@pytest.fixture
def cluster(context: Context) -> Cluster:
    return Cluster(context)


@pytest.fixture
def home(context: Context) -> Home:
    return Home(context)


@pytest.fixture
def recorder(cluster: Cluster, home: Home) -> Iterator[Scripts]:
    scripts = Scripts(cluster, home)
    yield scripts
    if errors := scripts.errors():
        cluster.context.attach("scripts.log", errors)


@pytest.fixture
def history(cluster: Cluster, recorder: Scripts) -> Callable[[], History]:
    return partial(take_snapshot, cluster, recorder)
