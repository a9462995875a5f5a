"""The most memory that is held while a 256 MiB object goes in and out, beside a 1 MiB one."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path

import requests

from benchmarks.support import MIB, Row, process_of
from mountproof.fakes.batch.vm import tools
from mountproof.run.world_client import RemoteWorld
from mountproof.runtime.fake import served_fake

SMALL, LARGE = 1, 256
TARGET = 1.25
BLOCK = os.urandom(MIB)
UPLOAD = "/upload/storage/v1/b/work/o?name=object&uploadType="
# A child's own count starts from its parent's, so the tool reports its status when it ends.
MEASURED_TOOL = (
    "import atexit, runpy, sys; "
    "atexit.register(lambda: print(open('/proc/self/status').read())); "
    "runpy.run_path(sys.argv.pop(1), run_name='__main__')"
)
Way = Callable[[RemoteWorld, int], object]


def rows() -> Iterator[Row]:
    ways: dict[str, Way] = {
        "a media upload": _media,
        "a multipart upload": _multipart,
        "a resumable upload": _resumable,
        "gsutil": _gsutil,
        "a mounted bucket": _mounted,
    }
    for name, way in ways.items():
        with served_fake("batch") as run_directory:
            status = Path(f"/proc/{process_of(run_directory, 'batch').pid}/status")
            peaks, results = [], []
            for mebibytes in (SMALL, LARGE):
                config = {"buckets": {"work": {}}}
                with closing(RemoteWorld(run_directory, "batch", config)) as world:
                    results.append(way(world, mebibytes))
                    _check_download(world, mebibytes)
                peaks.append(_peak(status.read_text()))
        yield Row(f"256 MiB / 1 MiB by {name}: the fake's peak", *peaks[::-1], "MiB", TARGET)
        if way is _gsutil:
            yield Row("256 MiB / 1 MiB by gsutil: its own peak", *results[::-1], "MiB", TARGET)


def _peak(status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def _call(world: RemoteWorld, method: str, url: str, **keys: object) -> requests.Response:
    url = url if "://" in url else world.environment["STORAGE_EMULATOR_HOST"] + url
    reply = requests.request(method, url, proxies={"http": ""}, allow_redirects=False, **keys)
    reply.raise_for_status()
    return reply


def _check_download(world: RemoteWorld, mebibytes: int) -> None:
    reply = _call(world, "GET", "/storage/v1/b/work/o/object?alt=media", stream=True)
    if _digest(reply.iter_content(MIB)) != _digest(repeat(BLOCK, mebibytes)):
        raise RuntimeError("the object came back changed")


def _digest(chunks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _media(world: RemoteWorld, mebibytes: int) -> None:
    _call(world, "POST", f"{UPLOAD}media", data=repeat(BLOCK, mebibytes))


def _multipart(world: RemoteWorld, mebibytes: int) -> None:
    head, tail = b"--edge\r\n\r\n{}\r\n--edge\r\n\r\n", b"\r\n--edge--"
    headers = {"Content-Type": "multipart/related; boundary=edge"}
    body = chain([head], repeat(BLOCK, mebibytes), [tail])
    _call(world, "POST", f"{UPLOAD}multipart", data=body, headers=headers)


def _resumable(world: RemoteWorld, mebibytes: int) -> None:
    session = _call(world, "POST", f"{UPLOAD}resumable").headers["Location"]
    for start in range(0, mebibytes * MIB, MIB):
        span = f"bytes {start}-{start + MIB - 1}/{mebibytes * MIB}"
        _call(world, "PUT", session, data=BLOCK, headers={"Content-Range": span})


def _gsutil(world: RemoteWorld, mebibytes: int) -> float:
    """Up, down and up again. Returns the tool's own peak."""
    command = [sys.executable, "-I", "-S", "-c", MEASURED_TOOL, Path(tools.__file__).parent]
    url = "gs://work/object"
    with tempfile.TemporaryDirectory() as folder:
        address = Path(folder, "address")
        address.write_text(f"{world.environment['MOUNTPROOF_BATCH_ENDPOINT']}\n{world.secret}\n")
        with Path(folder, "up").open("wb") as file:
            file.writelines(repeat(BLOCK, mebibytes))
        keys = {"cwd": folder, "env": {"MOUNTPROOF_STORAGE_FILE": str(address)}, "text": True}
        return max(
            _peak(subprocess.check_output([*command, "gsutil", "-q", "cp", *pair], **keys))
            for pair in (("up", url), (url, "down"), ("down", url))
        )


def _mounted(world: RemoteWorld, mebibytes: int) -> None:
    """A task copies the object, and only its copy is left to check."""
    _call(world, "POST", UPLOAD.replace("object", "in") + "media", data=repeat(BLOCK, mebibytes))
    task = {
        "runnables": [{"script": {"text": "cd /mnt/disks/work; cp in object"}}],
        "volumes": [{"gcs": {"remotePath": "work"}, "mountPath": "/mnt/disks/work"}],
    }
    endpoint = world.environment["MOUNTPROOF_BATCH_ENDPOINT"]
    url = f"http://{endpoint}/v1/projects/demo/locations/us-central1/jobs?jobId=j"
    token = {"Authorization": f"Bearer {world.secret}"}
    _call(world, "POST", url, json={"taskGroups": [{"taskSpec": task}]}, headers=token)
    while world.call("job", job="j")["status"]["state"] not in ("SUCCEEDED", "FAILED"):
        world.read_news(wait=1)
