"""Tells a program that our Wine can run from a file that it cannot."""

import struct
from pathlib import Path

from mountproof.driver import DriverError

COMMAND_INTERPRETER = "cmd.exe"
"""Wine brings it, so it is the one program that needs no file."""
MACHINE_X64 = 0x8664
MACHINES = {0x014C: "a 32-bit Windows program", 0xAA64: "a Windows program for Arm"}
DLL_FLAG = 0x2000
HEADERS_POINTER = 0x3C
HEADERS = struct.Struct("<4sH16xH")


class UnusableProgramError(DriverError):
    """The user named a file that cannot be run. The message says why."""


def path_in_option(value: object) -> Path:
    """People who build on Windows write its separator."""
    return Path(str(value).strip().replace("\\", "/"))


def check_program(path: Path) -> None:
    try:
        kind = _unusable_kind(path)
    except OSError as error:
        raise UnusableProgramError(f"{path}: {error.strerror}") from None
    if kind:
        raise UnusableProgramError(f"{path} is {kind}; only 64-bit (x64) Windows programs can run")


def _unusable_kind(path: Path) -> str | None:
    if path.exists() and not path.is_file():
        return "not a file"
    with path.open("rb") as file:
        start = file.read(HEADERS_POINTER + 4)
        if not start.startswith(b"MZ"):
            return "a Linux program" if start.startswith(b"\x7fELF") else "not a Windows program"
        file.seek(int.from_bytes(start[HEADERS_POINTER:], "little"))
        signature, machine, flags = HEADERS.unpack(file.read(HEADERS.size).ljust(HEADERS.size))
    if signature != b"PE\0\0":
        return "a DOS program, or a damaged Windows one"
    if flags & DLL_FLAG:
        return "a DLL"
    if machine != MACHINE_X64:
        return MACHINES.get(machine, f"a Windows program for another processor ({machine:#06x})")
    return None
