"""What the suite's steps share within a scenario."""

from collections.abc import Callable, Iterator
from functools import partial

import pytest

from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.datawarp.history import History
from mountproof.steps.datawarp.home import Home
from mountproof.steps.datawarp.scripts import Scripts
from mountproof.steps.datawarp.snapshot import take_snapshot
from mountproof.trial import Trial


@pytest.fixture
def cluster(trial: Trial) -> Cluster:
    return Cluster(trial)


@pytest.fixture
def home(trial: Trial) -> Home:
    return Home(trial)


@pytest.fixture
def witness(cluster: Cluster, home: Home) -> Iterator[Scripts]:
    scripts = Scripts(cluster, home)
    yield scripts
    if errors := scripts.errors():
        cluster.trial.attach("scripts.log", errors)


@pytest.fixture
def history(cluster: Cluster, witness: Scripts) -> Callable[[], History]:
    return partial(take_snapshot, cluster, witness)
