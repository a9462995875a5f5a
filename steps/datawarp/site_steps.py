"""How DataWarp and the backend are set up, and what administrators do to them."""

from pytest_bdd import given, parsers, step, when

from mountproof.limits import Wait
from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.datawarp.home import Home
from mountproof.steps.datawarp.protocol import RESTART
from mountproof.trial import must_have_started

PATHS_DIALECTS = {
    "exits 0": "ok",
    'exits 1 with "job_file_valid True"': "job-file-valid",
    "exits 1 silently": "silent",
}
TIMEOUTS = {
    "validation": "validate",
    "stage-in": "stage_in",
    "stage-out": "stage_out",
    "general": "other",
}
LONG_TIMEOUT = 600
KIND = f"(?P<kind>{'|'.join(TIMEOUTS)})"
NOBODY = 65534


@given(parsers.parse('a DataWarp whose "paths" {answers} for a script without #DW lines'))
def paths_dialect(cluster: Cluster, answers: str) -> None:
    cluster.world.call("speak", paths_dialect=PATHS_DIALECTS[answers])


@given("a DataWarp that prints its listings as Python 2 values")
def python2_listings(cluster: Cluster) -> None:
    cluster.world.call("speak", listing_dialect="python2")


@given('a DataWarp that has no "real_size"')
def no_real_size(cluster: Cluster) -> None:
    cluster.world.call("speak", real_size=False)


@given(parsers.parse('a pool "{name}" with:'))
def pool(cluster: Cluster, name: str, datatable: list[list[str]]) -> None:
    """Rows of a world file's key and its value. "wlm_pool" is otherwise 1TiB in steps of 1GiB."""
    settings = {row[0]: row[1] for row in datatable}
    cluster.space_is_hidden |= "equalize_fragments" in settings
    cluster.world.call("set_pool", name=name, **settings)


@given(parsers.parse('the default pool is "{name}"'))
def default_pool(cluster: Cluster, name: str) -> None:
    cluster.configure(default_pool=name)


@given("the users alice and bob")
def two_users(cluster: Cluster) -> None:
    cluster.configure(users=["alice", "bob"])


@given("only operators may create and destroy reservations")
def operators_only(cluster: Cluster) -> None:
    cluster.configure(persistent="operators")


@given(parsers.parse("only {user:w} may use buffers"))
def allow_user(cluster: Cluster, user: str) -> None:
    cluster.configure(allow_users=[user])


@given(parsers.parse("{user:w} may not use buffers"))
def deny_user(cluster: Cluster, user: str) -> None:
    cluster.configure(deny_users=[user])


@given("buffers are private")
def private_data(cluster: Cluster) -> None:
    cluster.configure(private_data=True)


@given("buffers are to be torn down when staging fails")
def teardown_after_failure(cluster: Cluster) -> None:
    cluster.configure(teardown_after_failure=True)


@given(parsers.re(f"the {KIND} time-out is short"))
def short_timeout(cluster: Cluster, kind: str) -> None:
    """Five seconds, or more under `timeout_scale`, so that only a hung call meets it."""
    cluster.configure(timeouts={TIMEOUTS[kind]: cluster.short_timeout})


@given(parsers.re(f"every time-out is short but the {KIND} one"))
def one_long_timeout(cluster: Cluster, kind: str) -> None:
    short = dict.fromkeys(TIMEOUTS.values(), cluster.short_timeout)
    cluster.configure(timeouts=short | {TIMEOUTS[kind]: LONG_TIMEOUT})


@given(parsers.parse('a file "{name}"'))
def file_at_home(home: Home, name: str) -> None:
    home.create(name)


@step(parsers.parse('an administrator creates the reservation "{name}" of {size:S}'))
def plant_reservation(cluster: Cluster, home: Home, name: str, size: str) -> None:
    """Behind the backend's back. It holds a copy of each file given so far."""
    cluster.space_is_hidden |= cluster.trial.started is not None
    cluster.world.call("plant", token=name, capacity=size, owner=NOBODY, files=home.contents)


@given(parsers.parse("an administrator has created {count:d} other reservations"))
def plant_many(cluster: Cluster, count: int) -> None:
    for number in range(count):
        cluster.world.call("plant", token=f"other_{number}", owner=NOBODY)


@given("a buffer is left from a job that the backend does not know")
def plant_orphan(cluster: Cluster) -> None:
    cluster.world.call("plant", token="999999", owner=NOBODY)


@when("an administrator destroys the job's buffer")
def remove_job_buffers(cluster: Cluster) -> None:
    for session in cluster.sessions():
        if not session["persistent"]:
            cluster.world.call("remove", token=session["token"])


@when("the controller restarts")
def restart(cluster: Cluster) -> None:
    cluster.trial.patience = Wait.RETRY
    cluster.trial.note("restart")
    must_have_started(cluster.trial.call(RESTART), "the controller starts again")
