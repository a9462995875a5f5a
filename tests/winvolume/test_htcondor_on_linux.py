"""The HTCondor side of the htcondor driver, against Debian's Linux build with EXECUTE on tmpfs."""

import time
import uuid
from pathlib import Path

import pytest

from mountproof.config.program import PYTHON, Build, Program
from mountproof.run.driver_client import DriverClient
from mountproof.runtime.container import Container
from mountproof.runtime.images import ensure_image
from mountproof.runtime.reaper import Reaper
from mountproof.steps.winvolume.protocol import METHODS

pytestmark = pytest.mark.matrix

HERE = Path(__file__).resolve().parent / "linux_htcondor"
REPOSITORY = HERE.parents[2]
SECONDS = 120
# Docker gives a container two tmpfs volumes of 64 MiB each.
ONE, TWO, OTHER = "/dev/shm/one", "/dev/shm/two $(x) é", "/dev/other"
VOLUME_KIB = 64 * 1024


class Condor:
    def __init__(self, client):
        self._client = client

    def call(self, name, **parameters):
        method = next(method for method in METHODS if method.name == name)
        return method.result.model_validate(self._client.call(name, parameters, SECONDS))

    def start(self, *execute, reserved_mib=0):
        settings = {"execute": execute, "reserved_mib": reserved_mib}
        return self.call("start", options={"directories": [ONE, TWO, OTHER]}, settings=settings)

    def offers(self):
        return [slot.disk_kib for slot in self.call("slots").slots]

    def ending(self, job):
        deadline = time.monotonic() + SECONDS
        while (status := self.call("status", job=job)).state == "active":
            assert time.monotonic() < deadline, self.call("log").text
        return status


@pytest.fixture
def condor():
    image = ensure_image(Build(HERE / "image"), print)
    program = Program(
        [PYTHON, "-B", "driver.py"],
        HERE,
        {"PYTHONPATH": str(REPOSITORY / "src")},
        image,
        (REPOSITORY,),
    )
    reaper = Reaper()
    name = f"mountproof-htcondor-{uuid.uuid4().hex}"
    client = DriverClient(lambda streams: Container(program, image, name, streams, reaper))
    yield Condor(client)
    client.close(5)
    reaper.close()


def test_slots_share_a_tmpfs_less_its_reserve(condor):
    started = condor.start(ONE, TWO, OTHER, reserved_mib=12)

    assert started.ready, started.reason
    assert started.version[0].isdigit()
    usable = VOLUME_KIB - 12 * 1024
    assert condor.offers() == pytest.approx([usable / 2, usable / 2, usable], rel=0.01)


def test_jobs_run_in_their_slot_and_report_their_exit(condor):
    condor.start(ONE, OTHER)
    script = f'case "$(pwd -P)" in {OTHER}/*) exit 0;; *) exit 7;; esac\n'

    there, elsewhere = (condor.call("submit", script=script, slot=slot).job for slot in (2, 1))

    assert condor.ending(there).state == "succeeded"
    assert str(condor.ending(elsewhere)) == "failed (Completed): exit code 7"


def test_a_waiting_job_can_be_cancelled(condor):
    condor.start(ONE)
    job = condor.call("submit", script="exit 0\n", slot=9).job
    assert condor.call("status", job=job).state == "active"

    condor.call("cancel", job=job)

    assert condor.ending(job).state == "cancelled"


def test_a_restart_reports_the_startds_own_refusal_and_can_be_undone(condor):
    assert condor.start(ONE).ready

    refused = condor.call("restart", settings={"execute": ["/absent/execute"], "reserved_mib": 0})

    assert not refused.ready
    assert "/absent/execute" in refused.reason
    assert "/absent/execute" in condor.call("log").text
    assert condor.offers() == []

    assert condor.call("restart", settings={"execute": [ONE, TWO], "reserved_mib": 0}).ready
    assert len(condor.offers()) == 2
    assert "/absent/execute" not in condor.call("log").text
    condor.call("stop")


def test_the_pool_refuses_a_caller_without_its_token(condor):
    condor.start(ONE)
    script = """
        export PATH=/usr/bin CONDOR_CONFIG=$(echo /tmp/*/pool*/condor_config)
        condor_status -total || exit 1
        export _CONDOR_SEC_TOKEN_DIRECTORY=/absent _CONDOR_SEC_TOKEN_POOL_SIGNING_KEY_FILE=/absent
        export _CONDOR_SEC_PASSWORD_DIRECTORY=/absent
        condor_status -total && exit 2
        exit 0
    """

    job = condor.call("submit", script=script, slot=1).job

    assert str(condor.ending(job)) == "succeeded (Completed)"
