"""A site's script and its stand-ins, before any daemon starts. None of this needs Slurm."""

import os
import subprocess

import pytest

from mountproof.backends.slurm.lua_script import install_script, with_directive
from mountproof.backends.slurm.options import read_options
from mountproof.driver import DriverError


def install(home, **options):
    install_script(read_options({"plugin": "lua", **options}), home, {"PATH": os.environ["PATH"]})


def program(path, text, mode=0o755):
    path.write_bytes(text)
    path.chmod(mode)
    return str(path)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"script": "a.lua"}, 'options.script is for the Lua plugin: use driver = "slurm-lua"'),
        ({"plugin": "lua", "directive": "#BB"}, "options.directive must be a word"),
        ({"plugin": "lua", "commands": {"bin/tool": "tool"}}, "options.commands must be a table"),
        ({"plugin": "lua", "commands": {"tool": 1}}, "options.commands must be a table"),
    ],
)
def test_bad_options_are_named(table, message):
    with pytest.raises(DriverError, match=message):
        read_options(table)


def test_a_missing_script_is_named(tmp_path):
    with pytest.raises(DriverError, match=r"options\.script: there is no file .*/absent\.lua"):
        install(tmp_path, script="absent.lua")


@pytest.mark.parametrize(
    ("text", "mode", "message"),
    [
        (b"#!/bin/sh\n", 0o644, "is not executable"),
        (b"#!/bin/sh\r\ntrue\r\n", 0o755, "LF line endings"),
        (b"\xef\xbb\xbf#!/bin/sh\n", 0o755, "no byte order mark"),
    ],
)
def test_a_stand_in_that_cannot_run_is_named(tmp_path, text, mode, message):
    with pytest.raises(DriverError, match=rf"options\.commands\.tool: .*{message}"):
        install(tmp_path, commands={"tool": program(tmp_path / "tool", text, mode)})


def test_a_stand_in_can_call_the_command_that_it_replaces(tmp_path):
    stand_in = program(tmp_path / "it's $odd", b'#!/bin/sh\ncommand -v cat\ncat "$@"\n')
    install(tmp_path, commands={"cat": stand_in})
    path = f"{tmp_path}/stand-ins:{os.environ['PATH']}"
    done = subprocess.run(
        ["cat", "-"], env={"PATH": path}, input="text", capture_output=True, text=True, timeout=60
    )
    assert done.stdout.endswith("bin/cat\ntext")


def test_slurm_gets_each_directive_under_the_sites_word():
    script = "#!/bin/sh\n#DW jobdw \\\n#DW capacity=1G\ntrue\n"
    copies = "#!/bin/sh\n#FLASH jobdw \\\n#FLASH capacity=1G\n"
    assert with_directive(script, "FLASH") == copies + script.partition("\n")[2]
    assert with_directive(script, "DW") == script
