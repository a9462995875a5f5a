"""backend.toml and world files: as people save them, and as they get them wrong."""

import os
import tempfile

import pytest

from mountproof.base.errors import UsageError
from mountproof.catalog.backend import find_backend
from mountproof.catalog.suite import find_suite
from mountproof.cli import main
from tests.harness.backends import LOCALLY, TWO_SCENARIOS
from tests.support import certify

CLEAN = 'name = "acme"\nsuite = "winvolume"\ndriver = "reference-winvolume"\n'


def load(tmp_path, content):
    path = tmp_path / "backend.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return find_backend(str(path), tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            CLEAN + "timeout_scael = 2",
            "unknown key `timeout_scael` (did you mean `timeout_scale`?)",
        ),
        (
            CLEAN + "profiles = [core]",
            "invalid TOML: Invalid value (at line 4, column 13): profiles",
        ),
        (None, "No such file or directory"),
    ],
)
def test_a_mistake_gives_exit_2_and_one_message(tmp_path, content, cause):
    path = tmp_path / "backend.toml"
    if content:
        path.write_text(content)
    run = certify(tmp_path, "--backend", path)
    (message,) = run.output.splitlines()
    assert run.status == 2
    assert message.startswith(f"mountproof: {path}: {cause}")
    assert not run.reports.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("suite", "Suite"), "unknown key `Suite` (did you mean `suite`?)"),
        (CLEAN.replace('name = "acme"', ""), "key `name` is missing"),
        (CLEAN.replace("acme", "../up"), "key `name`: it names a folder"),
        (CLEAN.replace('"winvolume"', '"windows"'), "key `suite`: no suite is called 'windows'"),
        (CLEAN.replace('"winvolume"', '"batch"'), "driver reference-winvolume is for winvolume"),
        (
            CLEAN.replace("reference-winvolume", "python3 driver.py"),
            "a command of your own is a list",
        ),
        (CLEAN.replace('"reference-winvolume"', "[]"), "key `driver`: expected a command"),
        (CLEAN + 'profiles = ["staging"]', "key `profiles`: winvolume has no profile 'staging'"),
        (CLEAN + "timeout_scale = 0", "key `timeout_scale`"),
        (CLEAN + "timeout_scale = nan", "key `timeout_scale`"),
        (CLEAN + 'mounts = ["absent"]', "key `mounts`"),
        (CLEAN + "[build]\ncontxt = '.'", "unknown key `build.contxt` (did you mean `context`?)"),
        (CLEAN + "[build]", "holds no Dockerfile"),
        (CLEAN + "[known_failures]\nWV-001 = true", "key `known_failures.WV-001`"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN + "a = " + "[" * 100_000, "nested too deeply"),
        (CLEAN + "#" * 4 * 2**20, "larger than the limit of 4 MiB"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_the_message_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError) as refusal:
        load(tmp_path, content)
    assert str(refusal.value).startswith(str(tmp_path / "backend.toml"))
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("winvolume", "WinVolume"),
        CLEAN.replace('= "', '= " ').replace('"\n', ' "\n'),
    ],
    ids=["bom", "crlf", "letter case", "spaces"],
)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, content):
    def meaning(backend):
        return backend.name, backend.suite, backend.command, backend.profiles

    assert meaning(load(tmp_path, content)) == meaning(load(tmp_path, CLEAN))


@pytest.mark.parametrize("runtime", ["process", "container"])
def test_paths_may_hold_spaces_and_accents(tmp_path, runtime):
    directory = tmp_path / "mes données"
    directory.mkdir()
    (directory / "backend.toml").write_text(CLEAN.replace("acme", "Société 1"))
    with tempfile.TemporaryDirectory(prefix="é t", dir="/tmp") as scratch:
        variables = os.environ | {"TMPDIR": scratch}
        arguments = ["--backend", directory, *TWO_SCENARIOS, f"--runtime={runtime}"]
        run = certify(directory, *arguments, env=variables)
    assert run.status == 0, run.output
    assert len(run.scenarios("passed", "Société 1")) == 2


def test_a_choice_in_a_world_file_may_be_in_any_case():
    world = find_suite("datawarp").world_file.model_validate({"paths_dialect": " Silent"})
    assert world.paths_dialect == "silent"


def test_an_image_needs_containers(tmp_path):
    load(tmp_path, CLEAN + 'image = "acme:1"')
    run = certify(tmp_path, "--backend", tmp_path, *LOCALLY)
    assert run.status == 3
    assert "key `image` needs the container runtime" in run.output


@pytest.mark.parametrize(
    ("suite", "content", "cause"),
    [
        ("batch", "snapshot_acess = true", "`snapshot_acess` (did you mean `snapshot_access`?)"),
        ("datawarp", 'paths_dialect = "loud"', "key `paths_dialect`"),
        ("winvolume", 'volumes."X:" = { kind = "imdisk", siez = "2GiB" }', "`volumes.X:.siez`"),
    ],
)
def test_a_mistake_in_a_world_file_is_named(tmp_path, capsys, suite, content, cause):
    path = tmp_path / "world.toml"
    path.write_text(content)
    assert main(["fake", suite, "--world", str(path), "--", "true"]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith(f"mountproof: {path}: ")
    assert cause in message
