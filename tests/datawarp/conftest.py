import shlex

import pytest

from mountproof.fakes.datawarp.config import DataWarpConfig
from mountproof.fakes.datawarp.fixture import datawarp, datawarp_world, fake_datawarp
from mountproof.fakes.datawarp.functions import Reply
from mountproof.fakes.datawarp.world import DataWarpWorld

__all__ = ["datawarp", "datawarp_world", "fake_datawarp"]


class Model:
    """A world with no socket. `S` on a command line is the job's script."""

    def __init__(self, workspace, **config):
        self.world = DataWarpWorld(DataWarpConfig(**config), workspace)
        self.script = ""

    def run(self, line, program="dw_wlm_cli"):
        call = self.world.parse(program, shlex.split(line), {"S": self.script.encode()})
        if isinstance(call, Reply):
            return call
        return self.world.answer(call, self.world.fault_for(call))

    def ok(self, line, program="dw_wlm_cli"):
        reply = self.run(line, program)
        assert reply.status == 0, reply.stderr
        return reply

    def set_up(self, *directives, token=7, size="1GiB"):
        self.script = "\n".join(["#!/bin/sh", *directives, ""])
        self.ok(f"-f setup -t {token} -c TEST -u 1001 -C wlm_pool:{size} -j S")

    def variables(self, token=7):
        text = self.ok(f"-f paths -t {token} -j S --pathfile P").pathfile
        return dict(line.split("=", 1) for line in text.splitlines())


@pytest.fixture
def make_model(tmp_path):
    (tmp_path / "workspace").mkdir()
    return lambda **config: Model(tmp_path / "workspace", **config)


@pytest.fixture
def model(make_model):
    return make_model()
