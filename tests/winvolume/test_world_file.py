"""World files: what they build, and what they are refused for."""

import subprocess
import sys
import tomllib

import pytest
from pydantic import ValidationError

from mountproof.fakes.winvolume.config import WinVolumeConfig
from mountproof.fakes.winvolume.fixture import FakeWinVolume
from tests.support import ROOT


def test_volumes_may_come_in_any_order_and_case(tmp_path):
    text = r"""
        directories = ['n:/Données 1', 'S:\Execute']
        faults = [{ call = "GetDriveType", code = 5, when = { drive = "s:" } }]
        volumes."s:" = { kind = "SUBST", target = 'd:\Mount\Big' }
        volumes.'D:\Mount\Big' = { kind = "folder", size = "1.5 gib" }
        volumes.'d:\' = {}
        volumes."N:" = { kind = "network", share = '\\Files\Scratch', size = 4096 }
    """
    config = WinVolumeConfig.model_validate(tomllib.loads(text))
    # The harness hands a config to the fake as JSON, with its defaults filled in.
    world = FakeWinVolume(WinVolumeConfig.model_validate(config.model_dump(mode="json")), tmp_path)

    assert world.space(r"S:\Execute") == {"volume": "D:\\Mount\\Big\\", "available": 3 * 2**29}
    assert (tmp_path / "dosdevices/unc/files/scratch/Données 1").is_dir()
    assert world.call("GetDiskFreeSpaceEx", "N:\\").numbers[1] == 4096
    assert world.call("GetDriveType", "S:\\").error == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('volumes."X:" = { kind = "floppy" }', "imdisk"),
        ('volumes."X:" = { sise = 1 }', "sise"),
        ('volumes."X:" = { size = "1,5GiB" }', "not a size"),
        ('volumes."X:" = { size = -1 }', "not a size"),
        ('volumes."X:" = { size = 1, used = 2 }', "used is larger"),
        ("volumes.\"X:\" = { target = 'C:' }", "has no target"),
        ('volumes."X:" = { kind = "subst" }', "needs a target"),
        ('volumes."X:" = { kind = "subst", target = "Q:/a" }', "not on a local drive"),
        ('volumes."X:" = { kind = "network", share = "C:" }', "needs a share"),
        ('volumes."X:" = { kind = "unc" }', "is named like"),
        ('volumes."X:" = { kind = "folder" }', "directory of a local drive"),
        ("volumes.X = {}", "not a Windows path"),
        ('volumes."C:\\temp" = { kind = "folder" }', "single quotes"),
        ("volumes.'\\\\srv\\..' = { kind = 'unc' }", "not a Windows path"),
        ('volumes."X:" = {}\nvolumes."x:" = {}', "given twice"),
        ('volumes."Z:" = {}', "reserved"),
        ('volumes."C:" = { kind = "absent" }', "boot drive"),
        ('directories = ["Q:/a"]', "on no volume"),
        ('faults = [{ call = "GetVolume", code = 1 }]', "no call is named"),
        ('faults = [{ call = "GetDriveType" }]', "needs a Win32 error"),
        ('faults = [{ call = "GetDriveType", kind = "hang" }]', "has no 'hang' fault"),
        ('faults = [{ call = "GetDriveType", code = 1, when.disk = "X:" }]', "no key 'disk'"),
    ],
)
def test_a_wrong_world_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValidationError, match=cause):
        WinVolumeConfig.model_validate(tomllib.loads(text))


def example(language):
    page = (ROOT / "docs/fakes/winvolume.md").read_text()
    return page.split(f"```{language}\n")[1].split("```")[0]


def test_the_documented_world_file_works(tmp_path):
    world = FakeWinVolume(WinVolumeConfig.model_validate(tomllib.loads(example("toml"))), tmp_path)
    first, second = (world.call("GetDiskFreeSpaceEx", "D:\\") for _ in range(2))
    assert (first.error, second.numbers) == (21, (20 * 2**30, 20 * 2**30, 4 * 2**40))


def test_the_documented_fixture_works_in_another_project(tmp_path):
    (tmp_path / "test_example.py").write_text(example("python"))
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert b"1 passed" in done.stdout
