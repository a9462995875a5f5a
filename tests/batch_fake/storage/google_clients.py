"""Google's client and gcsfs, with nothing but the environment to go by. It needs isolation."""

import io
import random

import gcsfs
import pytest
from google.api_core.exceptions import PreconditionFailed
from google.cloud import storage

DATA = random.Random(0).randbytes(600_000)


def use_google_cloud_storage():
    client = storage.Client()
    bucket = client.create_bucket("made")
    small, large = bucket.blob("a/é +"), bucket.blob("large", chunk_size=256 << 10)
    small.upload_from_string(b"1\r", if_generation_match=0)
    with pytest.raises(PreconditionFailed):
        small.upload_from_string(b"2", if_generation_match=0)
    large.upload_from_file(io.BytesIO(DATA), checksum="md5")
    bucket.blob("both").compose([small, large])
    assert bucket.blob("both").download_as_bytes(checksum="crc32c") == b"1\r" + DATA
    with client.batch():
        large.delete()
    assert [each.name for each in client.list_blobs(bucket, page_size=1)] == [small.name, "both"]


def use_gcsfs():
    files = gcsfs.GCSFileSystem(consistency="md5")
    files.pipe("made/d/small", b"1\r")
    with files.open("made/d/large", "wb", block_size=256 << 10) as file:
        file.write(DATA[:300_000])
        file.write(DATA[300_000:])
    files.mv("made/d/large", "made/d/moved")
    assert files.cat("made/d/*") == {"made/d/moved": DATA, "made/d/small": b"1\r"}
    assert files.cat_file("made/d/moved", 5, 9) == DATA[5:9]
    files.rm("made/d", recursive=True)
    print(*files.ls("made"))


if __name__ == "__main__":
    use_google_cloud_storage()
    use_gcsfs()
