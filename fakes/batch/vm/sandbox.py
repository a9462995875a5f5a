"""A task's root: what is in it, and what keeps the task inside."""

import itertools
import marshal
import os
import re
import secrets
import shutil
import stat
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mountproof.fakes.batch.vm.ext4 import ToolError
from mountproof.fakes.core.files import make_folder

LAUNCHER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher.py"))]
FAILURE_PREFIX = "mountproof sandbox: "
"""How the launcher starts its own complaints. It shares no imports with us."""
HOME = "/home/batch"
SCRIPTS = "/run/batch"
NOTES = "/var/spool/notes"
"""Files that scripts leave here outlive the VM, wherever a client sends the scripts' output."""

_SCRATCH = ("/tmp", "/var/tmp", HOME, NOTES)
_SEARCH_PATH = "/usr/local/bin:/usr/bin:/bin"
_FORBIDDING = os.ST_NODEV | os.ST_NOEXEC
_DEVICES = {"null": 3, "zero": 5, "full": 7, "random": 8, "urandom": 9}
_TOOLS = """
    sh bash [ awk base64 basename cat chmod cksum cmp comm cp cut date dd df diff dirname du echo
    env expr false find flock grep gzip head hostname id join ln ls md5sum mkdir mkfifo mktemp mv
    nproc od paste printenv printf pwd readlink realpath rm rmdir sed seq setsid sha1sum sha256sum
    sleep sort split stat sync tac tail tar tee test timeout touch tr true truncate uname uniq wc
    whoami xargs yes
"""


@dataclass(frozen=True)
class Root:
    path: Path
    user: int | None
    """None inside a user namespace, where the fake's own user is root."""
    borrowed: Sequence[str] = ()
    """The host's paths that show through, read-only."""

    def orders(
        self, command: str, variables: dict[str, str], mounts: list[tuple[str, bool]]
    ) -> bytes:
        """What the launcher reads. A mount is a path, and whether it is read-only."""
        variables = {"PATH": _SEARCH_PATH, "HOME": HOME, "LANG": "C.UTF-8"} | variables
        return marshal.dumps(
            {
                "root": str(self.path),
                "user": self.user,
                "borrowed": list(self.borrowed),
                "mounts": sorted((dict.fromkeys(_SCRATCH, False) | dict(mounts)).items()),
                "home": HOME,
                "command": command.encode(),
                "environment": {name.encode(): text.encode() for name, text in variables.items()},
            }
        )

    def hand_over(self, folder: Path, writable: bool) -> None:
        """Let tasks read a tree. In a chroot, owning it is what lets them write."""
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)
            if self.user is not None:
                owner = self.user if writable else 0
                os.chown(path, owner, owner)


class Sandbox(ABC):
    def prepare(self) -> None:  # noqa: B027
        """Make what all roots share, unless it is there."""

    def new_root(self, path: Path) -> Root:
        for folder in ("/dev", "/etc", "/proc", SCRIPTS, *_SCRATCH):
            make_folders(path, folder)
        root = self._populate(path)
        user = root.user or 0
        account = f"{'batch' if user else 'root'}:x:{user}:"
        for name, line in {"passwd": f"{user}::{HOME}:/bin/sh", "group": ""}.items():
            (path / "etc" / name).write_text(f"{account}{line}\n")
            (path / "etc" / name).chmod(0o644)
        for folder in _SCRATCH:
            root.hand_over(path / folder[1:], writable=True)
        return root

    @abstractmethod
    def _populate(self, path: Path) -> Root:
        """Give a root its programs and devices."""


class Namespaces(Sandbox):
    """The host's programs, read-only, in new user, mount, process and network namespaces."""

    def _populate(self, path: Path) -> Root:
        wanted = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives"]
        wanted += ["/etc/ld.so.cache", *(f"/dev/{name}" for name in _DEVICES)]
        borrowed = []
        for host in filter(Path.exists, map(Path, wanted)):
            inside = path / host.relative_to("/")
            if host.is_symlink() and host.parent == Path("/"):
                inside.symlink_to(host.readlink())
                continue
            inside.mkdir() if host.is_dir() else inside.touch()
            borrowed.append(str(host))
        for name, target in {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}.items():
            (path / "dev" / name).symlink_to(f"/proc/self/fd{target}")
        return Root(path, None, borrowed)


class Chroot(Sandbox):
    """Copies of common programs, and a user id for each VM. It needs root, but no mounts."""

    def __init__(self, directory: Path) -> None:
        self._toolbox = directory / "toolbox"
        self._files: list[str] = []
        self._lock = threading.Lock()
        self._serials = itertools.count(secrets.randbelow(20_000))

    def prepare(self) -> None:
        with self._lock:
            self._files = self._files or self._fill_toolbox()

    def _populate(self, path: Path) -> Root:
        self.prepare()
        for folder in {name.rpartition("/")[0] for name in self._files}:
            make_folders(path, folder)
        for name in self._files:
            os.link(f"{self._toolbox}{name}", f"{path}{name}")
        (path / "bin").symlink_to("usr/bin")
        # Above ordinary accounts, and inside the 65,536 ids of a rootless container.
        return Root(path, 40_000 + next(self._serials) % 20_000)

    def _fill_toolbox(self) -> list[str]:
        if os.statvfs(self._toolbox.parent).f_flag & _FORBIDDING:
            raise ToolError("a task's chroot needs a TMPDIR mounted without nodev and noexec")
        sources = toolbox_sources()
        for name, source in sources.items():
            make_folders(self._toolbox, name.rpartition("/")[0])
            Path(shutil.copyfile(source, f"{self._toolbox}{name}")).chmod(0o755)
        make_folders(self._toolbox, "/dev")
        for name, minor in _DEVICES.items():
            os.mknod(self._toolbox / "dev" / name, stat.S_IFCHR, os.makedev(1, minor))
            (self._toolbox / "dev" / name).chmod(0o666)
        return [*sources, *(f"/dev/{name}" for name in _DEVICES)]


@cache
def toolbox_sources() -> dict[str, str]:
    """This machine's file for each program and library in a chroot, by its path there."""
    found = {name: shutil.which(name, path="/usr/bin:/bin") for name in _TOOLS.split()}
    programs = {f"/usr/bin/{name}": path for name, path in found.items() if path}
    listing = subprocess.run(["ldd", *programs.values()], capture_output=True, text=True).stdout
    return programs | {library: library for library in re.findall(r"(/\S+) \(0x", listing)}


def make_folders(root: Path, inside: str) -> Path:
    """`mkdir -p` for an absolute path inside a root."""
    return make_folder(root / inside.lstrip("/"), 0o755)


def room_in_container(shared: Path) -> Path:
    """A folder for chroots. Some storage drivers, and some hosts' /tmp, forbid devices."""
    places = (Path(tempfile.gettempdir()), shared)
    usable = (place for place in places if not os.statvfs(place).f_flag & _FORBIDDING)
    return Path(tempfile.mkdtemp(dir=next(usable, Path("/dev"))))


@cache
def isolation() -> str:
    """`namespaces` or `chroot`, whichever works here. Without either, a ToolError."""
    with tempfile.TemporaryDirectory(prefix="mountproof-probe-") as folder:
        orders = Namespaces().new_root(Path(folder) / "root").orders("true", {}, [])
        pipe = subprocess.PIPE
        with subprocess.Popen(LAUNCHER, stdin=pipe, stderr=pipe, bufsize=0) as probe:
            assert probe.stdin is not None
            assert probe.stderr is not None
            probe.stdin.write(orders)
            refusal = probe.stderr.read().decode(errors="replace").strip()
            if probe.wait() == 0:
                return "namespaces"
    if os.geteuid() == 0:
        return "chroot"
    raise ToolError(
        f"Batch tasks need user namespaces or root ({refusal}). Allow unprivileged user "
        "namespaces, or use --runtime container"
    )
