"""Real client libraries."""

import subprocess
import sys
from pathlib import Path

from google.auth.credentials import AnonymousCredentials
from google.cloud import storage

from tests.batch_fake.jobs import PATIENCE

DATA = bytes(range(251)) * 2400


def test_google_cloud_storage_and_gcsfs_find_the_fake():
    fake = [sys.executable, "-m", "mountproof", "fake", "batch", "--runtime=process", "--isolate"]
    command = [*fake, "--", sys.executable, Path(__file__).with_name("google_clients.py")]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=2 * PATIENCE)
    assert (ended.returncode, ended.stdout) == (0, "made/a made/both\n"), ended.stderr


def test_the_fixture_serves_storage(fake_batch):
    fake_batch.add_bucket("work", {"in": "1"})
    bucket = storage.Client("demo", AnonymousCredentials()).bucket("work")
    bucket.blob("out").upload_from_string(bucket.blob("in").download_as_bytes() + b"2")
    assert fake_batch.bucket_files("work") == {"in": "1", "out": "12"}
    with bucket.blob("large").open("wb", chunk_size=256 << 10) as file:
        file.write(DATA)
    assert bucket.get_blob("large").download_as_bytes() == DATA
