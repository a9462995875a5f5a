"""Steps that lay out the machine's drives, and change them."""

from pytest_bdd import given, parsers, step, when

from mountproof.fakes.winvolume.api import FILE_NAME_OPENED, VOLUME_NAME_DOS, VOLUME_NAME_GUID
from mountproof.fakes.winvolume.config import Kind
from mountproof.steps.winvolume.node import Node
from mountproof.trial import Trial

KINDS = {
    "a fixed disk": Kind.FIXED,
    "an ImDisk drive": Kind.IMDISK,
    "a RAM disk": Kind.RAMDISK,
    "a share": Kind.UNC,
    "a mounted folder": Kind.FOLDER,
}
VOLUME = rf'(?P<kind>{"|".join(KINDS)}) "(?P<name>[^"]+)" of (?P<size>\w+)'
DISK_ERRORS = (483, 1005, 1006, 1127, 1167, 1392, 1393, 1450)
"""Of a disk that is broken, unrecognised or unplugged. None is likely in a log by chance."""


@step(parsers.re(VOLUME))
def volume(trial: Trial, node: Node, kind: str, name: str, size: str) -> None:
    trial.world.call("attach", name=name, kind=KINDS[kind], size=size)
    node.unusable_drives.discard(name)


@given(parsers.re(VOLUME + r", with a quota of (?P<quota>\w+)"))
def volume_with_quota(trial: Trial, kind: str, name: str, size: str, quota: str) -> None:
    trial.world.call("attach", name=name, kind=KINDS[kind], size=size, quota=quota)


@given(parsers.re(VOLUME + r", formatted as (?P<filesystem>\w+)"))
def formatted_volume(trial: Trial, kind: str, name: str, size: str, filesystem: str) -> None:
    trial.world.call("attach", name=name, kind=KINDS[kind], size=size, filesystem=filesystem)


@given(parsers.re(VOLUME + ", on which every directory is its own mount point"))
def rootless_volume(trial: Trial, kind: str, name: str, size: str) -> None:
    trial.world.call("attach", name=name, kind=KINDS[kind], size=size, path_name="directory")


@given(parsers.parse('"{drive}" is a SUBST drive for "{target}"'))
def subst_drive(trial: Trial, drive: str, target: str) -> None:
    trial.world.call("attach", name=drive, kind=Kind.SUBST, target=target)


@given(parsers.parse('"{drive}" is mapped to "{share}"'))
def mapped_drive(trial: Trial, drive: str, share: str) -> None:
    trial.world.call("attach", name=drive, kind=Kind.NETWORK, share=share)


@given(parsers.re(r'an empty (?P<medium>removable|optical) drive "(?P<drive>[A-Z]:)"'))
def empty_drive(trial: Trial, node: Node, medium: str, drive: str) -> None:
    trial.world.call("attach", name=drive, kind=Kind.EMPTY_REMOVABLE, optical=medium == "optical")
    node.unusable_drives.add(drive)


@given(parsers.parse('there is no drive "{drive}"'))
def absent_drive(trial: Trial, node: Node, drive: str) -> None:
    trial.world.call("attach", name=drive, kind=Kind.ABSENT)
    node.unusable_drives.add(drive)


@given(parsers.parse('there is no directory "{directory}"'))
def absent_directory(node: Node, directory: str) -> None:
    node.missing_directories.add(directory)


@given(parsers.parse('{call:w} fails on "{drive}" with any error'), target_fixture="drawn_error")
def call_fails_somehow(trial: Trial, call: str, drive: str) -> int:
    code = trial.draw.choice("error", DISK_ERRORS)
    call_fails(trial, call, drive, code)
    return code


@given(parsers.parse('{call:w} fails on "{drive}" with error {code:d}'))
def call_fails(trial: Trial, call: str, drive: str, code: int) -> None:
    trial.world.inject(call, code=code, when={"drive": drive})


@given(parsers.parse('final paths on "{drive}" fail with error 1 unless the NT form is asked for'))
def final_paths_fail(trial: Trial, drive: str) -> None:
    """As on ImDisk, but with every other call in order."""
    for form in (VOLUME_NAME_DOS, VOLUME_NAME_GUID):
        for flags in (form, form | FILE_NAME_OPENED):
            conditions = {"drive": drive, "flags": flags}
            trial.world.inject("GetFinalPathNameByHandle", code=1, when=conditions)


@step(parsers.parse('"{drive}" fills up until {size:w} is left'))
def drive_fills_up(trial: Trial, drive: str, size: str) -> None:
    trial.world.call("fill", name=drive, leaving=size)


@when(parsers.parse('"{drive}" vanishes'))
def drive_vanishes(trial: Trial, node: Node, drive: str) -> None:
    trial.world.call("detach", name=drive)
    node.unusable_drives.add(drive)
