"""A Slurm that we did not package: a site's prefix, and a vendor's image."""

import re
from pathlib import Path

import pytest

from mountproof.config.program import Build
from mountproof.runtime.images import ensure_image
from tests.harness.backends import write_backend
from tests.ordinary_user import certify_as_ordinary_user, copy_checkout, install, open_directory
from tests.support import certify, output_of

pytestmark = pytest.mark.matrix

PACKAGES = ["munge", "slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins"]


def own_slurm(directory, prefix, **keys):
    options = {"prefix": prefix}
    return write_backend(
        directory, "own", suite="datawarp", driver="slurm", options=options, **keys
    )


@pytest.fixture
def site():
    with open_directory() as directory:
        yield directory


def unpack_slurm(site):
    """The host distribution's Slurm and the libraries that it lacks, installing nothing."""
    plan = output_of("apt-get", "install", "-s", "--no-install-recommends", *PACKAGES)
    needed = {*PACKAGES, *re.findall(r"^Inst (\S+)", plan, re.MULTILINE)}
    output_of("apt-get", "-qq", "download", *needed, cwd=site)
    for package in site.glob("*.deb"):
        output_of("dpkg-deb", "-x", package, site / "unpacked")
    return site / "unpacked/usr"


def test_an_ordinary_user_certifies_a_prefix_without_docker(site):
    backend = own_slurm(site, unpack_slurm(site), profiles=["core"])
    venv = install(copy_checkout(site / "source"), site / "venv")
    arguments = [backend, "--runtime", "process", "-m", "not advisory"]
    # Slurm's programs refuse to run if they inherit this.
    production = site / "production.conf"
    run = certify_as_ordinary_user(venv, site / "home", *arguments, SLURM_CONF=production)
    assert run.status == 0, run.output
    assert run.certificate()["profiles"]["core"] == "certified"


@pytest.fixture(scope="module")
def image():
    return ensure_image(Build(Path(__file__).parent / "vendor_image"), print)


def test_a_vendors_image_runs_jobs_as_two_users(tmp_path, image):
    backend = own_slurm(tmp_path, "/opt/acme", image=image)
    run = certify(tmp_path, backend, "-m", "DW-009 or DW-060")
    assert run.status == 0, run.output
    assert run.requirements("passed") == {"DW-009", "DW-060"}


def test_nothing_is_submitted_to_a_cluster_of_another_name(tmp_path, image):
    backend = own_slurm(tmp_path, "/opt/wrapped", image=image)
    run = certify(tmp_path, backend, "-m", "DW-009")
    assert run.status == 3, run.output
    assert "reached a cluster other than the private" in run.output
    (transcript,) = run.reports.glob("own/evidence/DW-009/*/protocol.log")
    assert '"submit"' not in transcript.read_text()
