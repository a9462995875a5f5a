"""Whatever is asked of it, a pool's space is either free or in exactly one buffer."""

import subprocess
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.datawarp.conftest import Model

POOLS = {
    "wlm_pool": {"size": 1000, "granularity": 100, "used": 100},
    "fine": {"size": 700, "granularity": 7, "equalize_fragments": 3},
}
USABLE = {"wlm_pool": 900, "fine": 700}
CALLS = st.tuples(
    st.sampled_from(["create_persistent", "setup", "pre_run", "post_run", "teardown"]),
    st.sampled_from(["1", "2", "alpha", "beta"]),
    st.sampled_from([*POOLS, "absent"]),
    st.integers(0, 800),
    st.sampled_from(
        [
            "",
            "#DW jobdw capacity=1",
            "#DW persistentdw name=alpha",
            "#DW create_persistent name=beta capacity=450",
            "#DW destroy_persistent name=alpha",
        ]
    ),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(CALLS, min_size=10, max_size=30))
def test_capacity_is_conserved(calls):
    with tempfile.TemporaryDirectory() as workspace:
        model = Model(Path(workspace), pools=POOLS)
        for function, token, pool, size, model.script in calls:
            before = model.world.sessions()
            reply = model.run(f"-f {function} -t {token} -c T -u 1 -C {pool}:{size} -j S")
            sessions = model.world.sessions()
            if reply.status and "destroy" not in model.script:
                assert sessions == before
            for name, free in model.world.free_bytes().items():
                taken = sum(session["size"] for session in sessions if session["pool"] == name)
                assert free >= 0
                assert free + taken == USABLE[name]
        for session in model.world.sessions():
            model.ok(f"-f teardown -t {session['token']}")
        assert model.world.free_bytes() == USABLE
        assert not list(Path(workspace).glob("datawarp/*/*"))


def test_teardown_removes_a_buffer_however_deep_its_job_made_it(model):
    model.set_up("#DW jobdw capacity=1GiB")
    (session,) = model.world.sessions()
    subprocess.run(["mkdir", "-p", "d/" * 1500], cwd=session["directory"], check=True)
    model.ok("-f teardown -t 7")
    assert not Path(session["directory"]).exists()
