"""Sparse ext4 images, made and read with e2fsprogs, so without privileges."""

import os
import re
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from mountproof.fakes.batch.config import Content

BLOCK = 4096
MAX_IMAGE_GB = 100
"""A larger disk gets an image of this size: formatting takes longer, and tasks cannot tell."""

_ZEROS = bytes(BLOCK)
_BLOCKS_PER_TRANSACTION = 256
_FEATURES = "has_journal,extent,huge_file,flex_bg,dir_nlink,sparse_super2,^resize_inode"


class ToolError(Exception):
    pass


def make_image(image: Path, content: Content) -> None:
    identity = str(uuid.uuid4())
    _format(image, content, content.files, identity)
    if content.unflushed:
        later = image.with_suffix(".later")
        _format(later, content, content.files | content.unflushed, identity)
        _journal_changes(image, later)
        later.unlink()


def clone(source: Path, target: Path) -> None:
    with target.open("wb") as file:
        file.truncate(source.stat().st_size)
        for number, data in _blocks(source).items():
            os.pwrite(file.fileno(), data, number * BLOCK)


def replay_journal(image: Path) -> None:
    _run("e2fsck", "-y", "-E", "journal_only", image.name, folder=image.parent)


def extract(image: Path, folder: Path) -> None:
    """Copy out what a mount would show without replaying the journal."""
    _run("debugfs", "-c", "-R", "rdump / .", str(image), folder=folder)
    # debugfs exits 0 whatever happens, but every ext4 file system has this folder.
    if not (folder / "lost+found").is_dir():
        raise ToolError(f"debugfs could not read {image.name}")


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(0o755 if data.startswith(b"#!") else 0o644)


def _format(image: Path, content: Content, files: dict[str, str], identity: str) -> None:
    with image.open("wb") as device:
        device.truncate(min(content.size_gb, MAX_IMAGE_GB) << 30)
    everything = content.files | content.unflushed
    inodes = 64 + sum(name.count("/") + 1 for name in everything)
    # Room for every file, since one that is new can move the others.
    room = 2 * BLOCK * inodes + sum(len(text.encode()) for text in everything.values())
    journal_mib = 4 + (2 * room >> 20 if content.unflushed else 0)
    with tempfile.TemporaryDirectory(dir=image.parent) as tree:
        write_tree(Path(tree), {name: text.encode() for name, text in files.items()})
        _run(
            *("mke2fs", "-qF", "-t", "ext4", "-b", str(BLOCK), "-N", str(inodes), "-O", _FEATURES),
            *("-E", "lazy_itable_init=1,lazy_journal_init=1,nodiscard,num_backup_sb=0"),
            *("-J", f"size={journal_mib}", "-U", identity, "-d", tree, image.name),
            folder=image.parent,
        )


def _journal_changes(image: Path, later: Path) -> None:
    """Commit to the journal, and nowhere else, every block in which `later` differs."""
    old, new = _blocks(image), _blocks(later)
    blocks = dict.fromkeys(old, _ZEROS) | new
    changes = [(number, data) for number, data in blocks.items() if data != old.get(number)]
    with tempfile.TemporaryDirectory(dir=image.parent) as name:
        folder, commands = Path(name), ["journal_open"]
        for start in range(0, len(changes), _BLOCKS_PER_TRANSACTION):
            batch = changes[start : start + _BLOCKS_PER_TRANSACTION]
            (folder / str(start)).write_bytes(b"".join(data for _, data in batch))
            numbers = ",".join(str(number) for number, _ in batch)
            commands.append(f"journal_write -b {numbers} {start}")
        (folder / "commands").write_text("\n".join([*commands, "journal_close\n"]))
        _run("debugfs", "-w", "-f", "commands", f"../{image.name}", folder=folder)


def _blocks(image: Path) -> dict[int, bytes]:
    """The blocks in use that are not all zero, by number.

    The image's own bitmaps say which to read, since NFS and FUSE may not say where holes are.
    """
    listing = _run("dumpe2fs", image.name, folder=image.parent)
    spans = " ".join(re.findall(r"^  Free blocks: (.*)", listing, re.MULTILINE))
    free = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)-?(\d*)", spans)]
    gaps = pairwise([(-1, -1), *free, (image.stat().st_size // BLOCK, 0)])
    used = (number for (_, last), (first, _) in gaps for number in range(last + 1, first))
    with image.open("rb") as file:
        blocks = ((number, os.pread(file.fileno(), BLOCK, number * BLOCK)) for number in used)
        return {number: data for number, data in blocks if data != _ZEROS}


def find_tool(name: str) -> str:
    if path := shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"):
        return path
    raise ToolError(f"{name} is missing: install e2fsprogs, or use --runtime container")


def _run(tool: str, *arguments: str, folder: Path) -> str:
    result = subprocess.run(
        [find_tool(tool), *arguments],
        cwd=folder,
        env={"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if result.returncode:
        raise ToolError(f"{tool} exited {result.returncode}: {result.stderr.strip()}")
    return result.stdout
