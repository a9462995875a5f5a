"""TOML that would exhaust the parser is refused at once, and nothing else is."""

import resource
import tomllib

import pytest

from mountproof.base.errors import UsageError
from mountproof.base.limits import MAX_TOML_DEPTH
from mountproof.config.toml_file import read_toml
from tests.support import mountproof


def dotted(parts, part="a", dot="."):
    return dot.join([part] * parts)


SHAPES = {
    "key": lambda n: f"{dotted(n)} = 1",
    "quoted key": lambda n: dotted(n, '"a.#\\""', " . ") + " = 1",
    "literal key": lambda n: dotted(n, "'\\'", "\t.") + " = 1",
    "header": lambda n: f"[{dotted(n - 1)}]",
    "array header": lambda n: f"[[{dotted(n - 2)}]]",
    "header and key": lambda n: f"[{dotted(n // 2)}]\n{dotted(n - n // 2)} = 1",
    "inline key": lambda n: f"a = {{ {dotted(n - 1)} = 1 }}",
    "inline tables": lambda n: "a = " + "{a = " * (n - 1) + "1" + "}" * (n - 1),
    "arrays": lambda n: "a = " + "[" * (n - 1) + "]" * (n - 1),
    "after strings": lambda n: f'b = \'\'\'x\'\'\'\'\nc = """\\\n"""""\n{dotted(n)} = 1',
}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=list(SHAPES))


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "file.toml").write_text(text)
        return read_toml(tmp_path / "file.toml")

    return read


@each_shape
def test_the_limit_itself_is_allowed(read, shape):
    assert read(shape(MAX_TOML_DEPTH)) == tomllib.loads(shape(MAX_TOML_DEPTH))


@each_shape
@pytest.mark.parametrize("levels", [MAX_TOML_DEPTH + 1, 300, 2_000, 30_000])
def test_more_is_refused(read, shape, levels):
    with pytest.raises(UsageError, match=f"nested too deeply; the limit is {MAX_TOML_DEPTH}"):
        read(shape(levels))


@pytest.mark.parametrize(
    "form", ['a = "\\"{}"', "a = '{}'", 'a = """\n""{}"""', "a = '''\n''{}'''", "# it's {}"]
)
def test_dots_in_text_do_not_count(read, form):
    text = form.format(dotted(300_000))
    assert read(text) == tomllib.loads(text)


def test_floats_are_no_key(read):
    assert read(f"a = [{dotted(500, '1.5', ', ')}]") == {"a": [1.5] * 500}


def test_many_long_keys_are_refused(read):
    with pytest.raises(UsageError, match="limit of 250,000 dots"):
        read("".join(f"k{number}.{dotted(60)} = 1\n" for number in range(30_000)))


@pytest.mark.parametrize("opening", ['"', '"""'])
def test_an_unfinished_string_is_scanned_once(read, opening):
    with pytest.raises(UsageError, match="invalid TOML"):
        read(f"a = {opening}" + '\\"' * 300_000)


@pytest.mark.parametrize("command", [["certify", "--backend"], ["fake", "datawarp", "--world"]])
def test_the_status_is_2_and_the_line_is_named(tmp_path, command):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    (tmp_path / "file.toml").write_text(f'a = """\n"""\noptions.{dotted(30_000)} = 1')
    done = mountproof(*command, "file.toml", cwd=tmp_path, preexec_fn=limit_memory)
    assert done.returncode == 2
    assert done.stderr.startswith("mountproof: file.toml: line 3: keys or values are nested")
