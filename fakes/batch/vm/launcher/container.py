"""From a VM's root into a container's. The host is out of reach by now, and so are our modules."""

import errno
import os

from mountproof.fakes.batch.vm.launcher import SYSTEM_FOLDERS
from mountproof.fakes.batch.vm.launcher.mounting import bind, bind_anew, detach, make_read_only
from mountproof.fakes.core.namespaces import call

_VM = "/.vm"
_DOCKER_FAILED, _NOT_EXECUTABLE, _NOT_FOUND = 125, 126, 127

Bind = tuple[str, str, bool, bool]


class Refusal(Exception):
    """What the container prints in place of starting, and its exit code."""

    def __init__(self, message: str, exit_code: int) -> None:
        self.message, self.exit_code = message, exit_code


def _as_docker(message: str, exit_code: int = _DOCKER_FAILED) -> Refusal:
    return Refusal(f"docker: Error response from daemon: {message}.", exit_code)


def _lacking(what: str) -> Refusal:
    return Refusal(f"mountproof: the stand-in lacks {what}", _NOT_FOUND)


def _is_system(path: str) -> bool:
    return path.split("/")[1] in SYSTEM_FOLDERS


def enter_container(
    root: str, system: list[tuple[str, str]], binds: list[Bind], directory: str, read_only: bool
) -> None:
    sources = [_source(source, must_exist) for _, source, _, must_exist in binds]
    bind(root, root)
    os.mkdir(root + _VM)
    call("pivot_root", root, root + _VM)
    os.chdir("/")
    # From here a link in a target's path leads where it would in Docker: into the container.
    for source, target in system:
        _bind(source, target)
    for (target, *_), source in zip(binds, sources, strict=True):
        _bind(source, target)
    detach(_VM)
    os.rmdir(_VM)
    _make_directory(directory)
    for (target, _, is_read_only, _), source in zip(binds, sources, strict=True):
        if source and (is_read_only or _is_system(source)):
            make_read_only(target)
    if read_only:
        make_read_only("/")
    os.chdir(directory)


def _source(path: str, must_exist: bool) -> str:
    """Without links, which would mean something else once the VM's root is no longer ours."""
    source = path and os.path.realpath(path)
    if source == "/" or source.endswith("/docker.sock"):
        raise _lacking(f"the VM's {path}")
    if source and not os.path.exists(source):
        if _is_system(source):
            raise _lacking(f"the VM's {path}")
        if must_exist:
            message = 'invalid mount config for type "bind": bind source path does not exist'
            raise _as_docker(f"{message}: {path}")
        try:
            os.makedirs(source)
        except OSError as error:
            message = f"error while creating mount source path '{path}'"
            raise _as_docker(f"{message}: {_reason(error)}") from None
    return source


def _bind(source: str, target: str) -> None:
    try:
        if source:
            bind_anew(_VM + source, target)
        else:
            os.makedirs(target, exist_ok=True)
            call("mount", "tmpfs", target, "tmpfs", 0, None)
    except OSError as error:
        if _is_system(os.path.realpath(target)):
            raise _lacking(f"room for a bind at {target}") from None
        raise _as_docker(f'error mounting "{source}" at "{target}": {_reason(error)}') from None


def _make_directory(directory: str) -> None:
    try:
        os.makedirs(directory, exist_ok=True)
    except OSError as error:
        if _is_system(directory):
            raise _lacking(f"the folder {directory}") from None
        raise _as_docker(f"mkdir {directory}: {_reason(error)}") from None


def execute(command: list[str], environment: dict[str, str], own: tuple[str, ...]) -> None:
    """As Docker does, with no shell. A program below an `own` prefix is not the image's."""
    program = command[0]
    candidates = [program] if "/" in program else _on_path(program, environment["PATH"])
    failure = f'OCI runtime create failed: unable to start container process: exec: "{program}"'
    try:
        os.execve(next(filter(os.path.lexists, candidates), ""), command, environment)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        if "/" not in program:
            reason = "executable file not found in $PATH"
        else:
            reason = f"stat {program}: no such file or directory"
        if (os.path.abspath(program) if "/" in program else "/").startswith(own):
            raise _as_docker(f"{failure}: {reason}", _NOT_FOUND) from None
        raise _lacking(program) from None
    except OSError as error:
        if error.errno in (errno.ENOEXEC, errno.E2BIG):
            raise Refusal(f"exec {program}: {_reason(error)}", 1) from None
        raise _as_docker(f"{failure}: {_reason(error)}", _NOT_EXECUTABLE) from None


def _on_path(program: str, search_path: str) -> list[str]:
    return [f"{folder}/{program}" for folder in search_path.split(":") if program]


def _reason(error: OSError) -> str:
    return (error.strerror or str(error).rpartition(": ")[2]).lower()
