"""The shim under this machine's Wine, against the real model."""

import shutil
import subprocess
from contextlib import ExitStack
from typing import NamedTuple

import psutil
import pytest

from mountproof.backends.wine.session import SHIM_FAILURE, Session, windows_path
from tests.support import served_world

GIB = 2**30
UNTOUCHED = 777
DRIVE_RAMDISK = 6
WORLD = {
    "volumes": {
        "D:": {"size": "9TiB", "used": "1TiB", "quota": "5TiB", "label": "Données"},
        "R:": {"kind": "ramdisk"},
        "X:": {"kind": "imdisk", "size": "2GiB"},
        "S:": {"kind": "subst", "target": r"D:\Work"},
        "N:": {"kind": "network", "share": r"\\srv\share"},
        r"C:\Mount": {"kind": "folder"},
    },
    "directories": [r"X:\Execute", r"D:\Work\Zoë's jobs", r"\\srv\share\a", r"C:\Mount\a"],
}


class Answer(NamedTuple):
    result: int
    error: int = UNTOUCHED
    written: str = ""
    also_written: str = ""


@pytest.fixture(scope="module")
def world():
    with served_world("winvolume", WORLD) as world:
        yield world


@pytest.fixture(scope="module")
def session(world):
    with Session(world.environment) as session:
        yield session


def piped(session, program, *arguments):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return session.start(program, arguments, **streams)


def run(session, program, *arguments):
    with piped(session, program, *arguments) as process:
        output, errors = process.communicate(timeout=120)
    return process.returncode, output.decode(), errors.decode()


def answers(session, program, *arguments):
    status, output, errors = run(session, program, *arguments)
    assert (status, errors) == (0, "")
    rows = (line.split("\t") for line in output.splitlines())
    return {label: Answer(int(a), int(b), *texts) for label, a, b, *texts in rows}


@pytest.fixture(params=["A", "W"])
def probe(request, probes):
    return probes / f"probe-{request.param}.exe"


def test_every_call_gets_the_models_answer(session, probe):
    seen = answers(session, probe, "drive", "D:\\")
    name, device = seen.pop("volume name"), seen.pop("device")
    assert name.written.startswith("\\\\?\\Volume{")
    assert name.written.endswith("}\\\0")
    assert device.written.startswith("\\Device\\HarddiskVolume")
    assert device.written.endswith("\0\0")
    assert device.result == len(device.written)
    assert seen.pop("volumes")[:2] == (5, 18)
    assert seen == {
        "path name": Answer(1, written="D:\\\0"),
        "path name, one short": Answer(1, written="D:\0"),
        "path name, two short": Answer(0, 206),
        "volume name, short": Answer(0, 206),
        "device, short": Answer(0, 122),
        "type": Answer(3),
        "drives": Answer(sum(1 << (ord(letter) - ord("A")) for letter in "CDNRSXZ")),
        "drive strings": Answer(28, written="".join(f"{d}:\\\0" for d in "CDNRSXZ") + "\0"),
        "mount points": Answer(1, written="D:\\\0\0"),
        "mount points, short": Answer(0, 234),
        "mount points need": Answer(5),
        "space": Answer(1),
        "available": Answer(5 * 1024 * GIB),
        "total": Answer(5 * 1024 * GIB),
        "free": Answer(8 * 1024 * GIB),
        "available in clusters": Answer(5 * 1024 * GIB),
        "information": Answer(1, written="Données\0", also_written="NTFS\0"),
        "information, no label": Answer(1, also_written="NTFS\0"),
        "longest name": Answer(255),
        "close": Answer(1),
        "close again": Answer(0, 6),
        "first, short": Answer(-1, 206),
    }


def test_the_imdisk_drive_has_the_tickets_errors(session, probe):
    assert answers(session, probe, "drive", "X:\\")["volume name"] == Answer(0, 4390)
    seen = answers(session, probe, "handle", r"X:\Execute")
    assert seen["final path"] == Answer(0, 1)
    assert seen["final NT path"].written == "\\Device\\ImDisk0\\Execute\0"


@pytest.mark.parametrize(
    ("opened", "final"),
    [
        (r"d:/work/zoë's jobs", r"\\?\D:\Work\Zoë's jobs"),
        (r"S:\Zoë's jobs", r"\\?\D:\Work\Zoë's jobs"),
        (r"N:\a", r"\\?\UNC\srv\share\a"),
        (r"\\srv\share\a", r"\\?\UNC\srv\share\a"),
        (r"C:\Mount\a", r"\\?\C:\Mount\a"),
    ],
)
def test_a_handle_is_traced_to_its_volume(session, probe, opened, final):
    seen = answers(session, probe, "handle", opened)
    assert seen["final path"] == Answer(len(final), written=f"{final}\0")
    assert seen["final path, short"] == Answer(len(final) + 1)


def test_a_handle_gives_its_volumes_label_and_a_bad_one_gives_error_6(session, probe):
    assert answers(session, probe, "handle", "D:\\")["label length by handle"].result == 7
    assert answers(session, probe, "handle", r"D:\missing")["final path"] == Answer(0, 6)


def test_dlls_are_served_even_while_they_load(session, probes):
    seen = answers(session, probes / "probe-W.exe", "dlls")
    assert {label: answer.result for label, answer in seen.items()} == dict.fromkeys(
        ("imported DLL", "late DLL", "API set"), DRIVE_RAMDISK
    )


def test_a_grandchild_without_an_environment_is_served(session, probes):
    command = f'cmd.exe /c "{windows_path(probes / "probe-A.exe")}" dlls'
    seen = answers(session, probes / "probe-W.exe", "child", command)
    assert seen["imported DLL"].result == DRIVE_RAMDISK


def test_threads_get_their_own_answers(session, probes):
    seen = answers(session, probes / "probe-W.exe", "threads", "C:\\", "D:\\", "R:\\", "X:\\")
    assert seen["wrong answers"].result == 0


@pytest.mark.parametrize(("status", "reported"), [(0, 0), (3, 3), (256, 255), (-1, 255)])
def test_a_failure_never_becomes_exit_status_0(session, probes, status, reported):
    assert run(session, probes / "probe-W.exe", "exit", str(status))[0] == reported


def test_a_crash_ends_the_program(session, probes):
    assert run(session, probes / "probe-W.exe", "crash")[0] == 0xC0000005 & 0xFF


def test_a_missing_dll_is_named_as_the_cause(session, probes, tmp_path):
    shutil.copy(probes / "probe-W.exe", tmp_path)
    status, _, errors = run(session, tmp_path / "probe-W.exe")
    assert status != 0
    assert "needs a DLL" in errors


def test_killing_the_popen_ends_the_windows_program(session, probes):
    with piped(session, probes / "probe-W.exe", "repeat") as process:
        process.stdout.readline()
        process.kill()
        # Its input is still open, so only its death can end its output.
        assert process.stdout.read() == b""


def test_a_program_does_not_hold_the_streams_of_another(session, probes):
    with piped(session, probes / "probe-W.exe", "repeat") as first:
        with piped(session, probes / "probe-W.exe", "repeat") as second:
            first.communicate(timeout=120)
            assert second.poll() is None
        assert first.returncode == 0


def test_a_program_gets_its_directory_its_environment_and_one_file_for_both_streams(
    session, tmp_path
):
    session.environment["GREETING"] = "one two"
    with (tmp_path / "log").open("wb") as log:
        script = "echo %GREETING%& echo three>&2& echo four> made.txt& echo five"
        options = {"cwd": tmp_path, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        assert session.start("cmd.exe", ["/c", script], **options).wait(120) == 0
    assert (tmp_path / "log").read_text().split() == ["one", "two", "three", "five"]
    assert (tmp_path / "made.txt").read_text().strip() == "four"


def test_a_program_that_wine_cannot_start_says_so_and_the_session_goes_on(session, probes):
    status, _, errors = run(session, probes / "absent.exe")
    assert (status, errors) == (
        SHIM_FAILURE,
        "mountproof: Wine cannot start the program (error 2)\n",
    )
    assert run(session, probes / "probe-W.exe")[0] == 0


def test_a_program_that_loses_the_fake_is_stopped(probes):
    probe = probes / "probe-W.exe"
    with (
        ExitStack() as fake,
        Session(fake.enter_context(served_world("winvolume", WORLD)).environment) as session,
    ):
        with piped(session, probe, "repeat") as orphan:
            assert orphan.stdout.readline().startswith(b"type\t6")
            fake.close()
            output, errors = orphan.communicate(b"?")
        assert (orphan.returncode, output) == (SHIM_FAILURE, b"")
        assert b"lost the fake" in errors


def test_a_wrong_secret_or_a_missing_shim_stops_the_program(probes):
    probe = probes / "probe-W.exe"
    with (
        served_world("winvolume", WORLD) as world,
        Session(world.environment | {"MOUNTPROOF_WINVOLUME_SECRET": "0" * 32}) as session,
    ):
        status, output, errors = run(session, probe, "dlls")
        assert (status, output) == (SHIM_FAILURE, "")
        assert "no world has this secret" in errors
        (session.directory / "prefix/mountproof/shim.dll").unlink()
        status, output, _ = run(session, probe, "dlls")
        assert status != 0
        assert output == ""


def test_closing_a_session_ends_its_programs_and_removes_its_files(probes):
    with served_world("winvolume", WORLD) as world:
        with Session(world.environment) as session:
            waiting = piped(session, probes / "probe-W.exe", "repeat")
            waiting.stdout.readline()
            prefix = session.environment["WINEPREFIX"]
            members = [
                process
                for process in psutil.process_iter(["environ"])
                if (process.info["environ"] or {}).get("WINEPREFIX") == prefix
            ]
        with waiting:
            assert waiting.stdout.read() == b""
        assert len(members) >= 4
        assert not psutil.wait_procs(members, timeout=30)[1]
        assert not session.directory.exists()
