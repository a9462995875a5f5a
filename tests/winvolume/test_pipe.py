"""The named pipe that keeps a job running."""

import pytest

from mountproof.steps.winvolume.pipe import Pipe


@pytest.fixture
def pipe(tmp_path):
    pipe = Pipe(tmp_path / "pipe", seconds=60)
    yield pipe
    pipe.release()


def test_a_reader_is_seen_to_come_and_go(pipe):
    assert not pipe.has_reader
    with pipe.path.open("rb", buffering=0) as reader:
        reader.read(1)
        assert pipe.has_reader
    assert (pipe.has_reader, pipe.is_released) == (False, False)


def test_a_reader_is_let_go_when_the_time_runs_out(pipe):
    with pipe.path.open("rb") as reader:
        pipe.release_after(0)
        assert reader.read() == b"\n"
    assert pipe.is_released


def test_a_late_reader_does_not_wait(pipe):
    pipe.release()
    assert pipe.path.read_bytes() == b""
