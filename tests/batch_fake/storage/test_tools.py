"""The stand-ins, whose rules are those seen in gsutil 5.34 and gcloud 528."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from mountproof.fakes.batch.vm import tools
from tests.batch_fake.jobs import PATIENCE

OBJECTS = {"a.txt": "A", "in/b.txt": "B", "in/c.txt": "CC", "in/sub/e.txt": "E"}
FILES = {"f.txt": "F", "d/g.txt": "G", "d/.dot.txt": "D", "d/sub/h.txt": "H"}
BOTH = ("gsutil", "gcloud storage")
PAYS = "400:? Bucket is a requester pays bucket but no user project provided"


@pytest.fixture
def shell(api, tmp_path):
    """Runs a line. Its `changes` are `NAME=TEXT` for what it wrote, and `-NAME` for a removal."""
    api.fake.call("add_bucket", "work", OBJECTS)
    api.fake.call("add_bucket", "paid", {"p": "P"}, requester_pays=True)
    api.put("in/")
    (address := tmp_path / "address").write_text(f"{api.fake.endpoint}\n{api.fake.token}\n")
    for name, text in FILES.items():
        (path := tmp_path / "task" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder := tmp_path / "task").joinpath("empty").mkdir()
    python = shlex.join([sys.executable, "-I", "-S", str(Path(tools.__file__).parent)])
    functions = "".join(f'{tool}() {{ {python} {tool} "$@"; }}; ' for tool in ("gsutil", "gcloud"))
    variables = {"PATH": os.defpath, "MOUNTPROOF_STORAGE_FILE": str(address)}

    def everything():
        files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
        objects = api.fake.call("bucket_files", "work").items()
        local = {str(path.relative_to(folder)): path.read_text() for path in files}
        return local | {f"gs:{name}": text for name, text in objects}

    def run(line):
        before = everything()
        keys = {"cwd": folder, "env": variables, "input": "", "timeout": PATIENCE}
        ended = subprocess.run(
            ["bash", "-c", functions + line], capture_output=True, text=True, **keys
        )
        after = everything()
        written = {f"{name}={text}" for name, text in after.items() - before.items()}
        ended.changes = written | {f"-{name}" for name in before.keys() - after.keys()}
        return ended

    return run


@pytest.mark.parametrize("tool", BOTH)
@pytest.mark.parametrize(
    ("arguments", "changes"),
    [
        ("cp gs://work/a.txt new/deep/x", "new/deep/x=A"),
        ("cp 'gs://work/in/b*' new", "new=B"),
        ("cp 'gs://work/in/*' empty", "empty/b.txt=B empty/c.txt=CC"),
        ("cp 'gs://work/**/e.txt' empty", "empty/e.txt=E"),
        ("cp f.txt gs://work/in", "gs:in/f.txt=F"),
        ("cp 'd/*.txt' gs://work/new", "gs:new=G"),
        ("cp f.txt d/g.txt gs://work/new", "gs:new/f.txt=F gs:new/g.txt=G"),
        ("cp -n f.txt gs://work/a.txt", ""),
        ("cp -r d/sub gs://work/new", "gs:new/h.txt=H"),
        ("cp -r d/sub gs://work/new/", "gs:new/sub/h.txt=H"),
        ("cp -r d/sub/ gs://work/in", "gs:in/sub/h.txt=H"),
        ("cp -r 'd/*' gs://work/new", "gs:new/g.txt=G gs:new/sub/h.txt=H"),
        ("cp -r gs://work/in/sub empty", "empty/sub/e.txt=E"),
        ("cp -I empty <<< $'gs://work/a.txt\\ngs://work/in/b.txt'", "empty/a.txt=A empty/b.txt=B"),
        ("cp - gs://work/new < f.txt", "gs:new=F"),
        ("cp gs://work/a.txt - > new", "new=A"),
        ("mv f.txt gs://work/in/", "-f.txt gs:in/f.txt=F"),
        ("mv gs://work/in/sub gs://work/new", "-gs:in/sub/e.txt gs:new/e.txt=E"),
        ("rm -r gs://work/in", "-gs:in/b.txt -gs:in/c.txt -gs:in/sub/e.txt"),
        ("rsync -r gs://work/in d", "d/b.txt=B d/c.txt=CC d/sub/e.txt=E"),
        ("rsync d gs://work/in", "gs:in/.dot.txt=D gs:in/g.txt=G"),
        ("rsync -r -x 'g.*|h' d gs://work/new", "gs:new/.dot.txt=D gs:new/sub/h.txt=H"),
        ("rsync -r empty gs://work/new", ""),
    ],
)
def test_what_a_command_changes(shell, tool, arguments, changes):
    ended = shell(f"{tool} {arguments}")
    assert (ended.returncode, ended.changes) == (0, set(changes.split())), ended.stderr


@pytest.mark.parametrize(
    ("arguments", "gsutil", "gcloud"),
    [
        (
            "cp gs://work/no x",
            "CommandException: No URLs matched: gs://work/no",
            "no objects or files:\ngs://work/no",
        ),
        ("cp 'd/*.no' gs://work/", "No URLs matched: d/", "no objects or files:\nd/"),
        ("cp d gs://work/x", "Omitting directory", "Omitting file://d because"),
        ("cp -r empty gs://work/x", "No URLs matched", "no objects or files:\nempty"),
        (
            "cp gs://absent/a x",
            "404 gs://absent bucket does not exist",
            "gs://absent not found: 404",
        ),
        ("cp gs://work/a.txt new/", "Invalid destination path", "must name an existing directory"),
        ("cp -r gs://work/in new", "must name a directory", "must name an existing directory"),
        ("cp gs://paid/p x", f"BadRequestException: {PAYS}", f"HTTPError {PAYS}"),
        ("cp f.txt gs://paid/x/", PAYS, PAYS),
        (
            "rsync -r gs://work/no empty",
            "does not name a directory",
            "Did not find existing container",
        ),
        ("ls gs://work/no", "matched no objects", r"ERROR: \(gcloud.storage.ls\) One or more URLs"),
        ("cat -r x gs://work/a.txt", "Invalid range", "Invalid range"),
        ("ls 'gs://work/[z-a]'", "Invalid wildcard", "Invalid wildcard"),
        ("rm gs://work/in", "Omitting prefix", "Omitting gs://work/in/ because"),
    ],
)
def test_what_is_refused(shell, arguments, gsutil, gcloud):
    for tool, message in zip(BOTH, (gsutil, gcloud), strict=True):
        ended = shell(f"{tool} {arguments}")
        assert (ended.returncode, ended.changes) == (1, set())
        assert re.search(message, ended.stderr), ended.stderr


@pytest.mark.parametrize(
    ("line", "status", "changes"),
    [
        ("gsutil cp gs://work/no gs://work/a.txt empty", 1, ""),
        ("gsutil -m cp gs://work/no gs://work/a.txt empty", 1, "empty/a.txt=A"),
        ("gcloud storage cp gs://work/no gs://work/a.txt empty", 1, "empty/a.txt=A"),
        ("gsutil rsync -r gs://work/in/sub new", 1, ""),
        ("gcloud storage rsync -r gs://work/in/sub new", 0, "new/e.txt=E"),
        ("gsutil cp -r d/sub/. gs://work/in", 0, "gs:in/h.txt=H"),
        ("gcloud storage cp -r d/sub/. gs://work/in", 0, "gs:in/sub/h.txt=H"),
        ("ln -s ../f.txt empty; gsutil rsync -r empty gs://work/x", 0, "gs:x/f.txt=F"),
        ("ln -s ../f.txt empty; gcloud storage rsync -r empty gs://work/x", 0, ""),
        ("gsutil rsync -r -d d/sub gs://work/in/sub", 0, "gs:in/sub/h.txt=H -gs:in/sub/e.txt"),
        (
            "printf X > empty/e.txt; gsutil rsync empty gs://work/in/sub",
            0,
            "empty/e.txt=X gs:in/sub/e.txt=X",
        ),
        ("gsutil -u demo -o GSUtil:a=0 -m cp gs://paid/p x", 0, "x=P"),
        ("gcloud storage --billing-project demo rsync -r gs://paid empty", 0, "empty/p=P"),
        ("gcloud storage cp gs://paid/p x --billing-project=demo", 0, "x=P"),
        ("gsutil -h x-goog-if-generation-match:0 cp f.txt gs://work/a.txt", 1, ""),
        ("gsutil -q stat gs://work/a.txt", 0, ""),
        ("gsutil -q stat gs://work/in", 1, ""),
        ("gcloud config set storage/process_count 1", 0, ""),
    ],
)
def test_where_the_tools_differ(shell, line, status, changes):
    ended = shell(line)
    assert (ended.returncode, ended.changes) == (status, set(changes.split())), ended.stderr


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("gsutil ls gs://work", "gs://work/a.txt\ngs://work/in/\n"),
        ("gsutil ls -r gs://work/in/sub", "gs://work/in/sub/:\ngs://work/in/sub/e.txt\n"),
        (
            "gsutil ls -l gs://work/a.txt",
            "         1  2030-01-02T03:04:05Z  gs://work/a.txt\nTOTAL: 1 objects, 1 bytes (1 B)\n",
        ),
        ("gcloud storage du -s gs://work/in", "4            gs://work/in\n"),
        ("gcloud storage cat 'gs://work/in/*.txt'", "BCC"),
        ("gsutil cat -r 1- gs://work/in/c.txt", "C"),
        (
            "printf A > x; gsutil hash -c x",
            "Hashes [base64] for x:\n\tHash (crc32c):\t\t4W3N7g==\n",
        ),
        ("gsutil stat gs://work/in/c.txt | grep Length", "    Content-Length:         2\n"),
    ],
)
def test_what_is_printed(shell, line, output):
    assert shell(line).stdout == output


@pytest.mark.parametrize(
    "start",
    [
        "gsutil -q -h 'Content-Type: text/x' -h x-goog-meta-k:v cp",
        "gcloud storage cp --no-user-output-enabled --content-type=text/x --custom-metadata=k=v",
    ],
)
def test_an_upload_has_the_settings_that_were_given(api, shell, start):
    assert shell(f"{start} f.txt 'gs://work/é %+x'").stderr == ""
    stored = api.object("GET", "é %+x").json()
    assert (stored["contentType"], stored["metadata"]) == ("text/x", {"k": "v"})


def test_a_download_goes_through_every_page_and_stays_in_its_folder(api, shell):
    api.fake.call("add_bucket", "many", {f"d/{number}": "" for number in range(1001)})
    assert shell("gsutil ls 'gs://many/**' | wc -l").stdout == "1001\n"
    api.put("in/sub/../../out", b"X")
    assert shell("gsutil rsync -r gs://work/in/sub d/sub").changes == {"d/sub/e.txt=E"}


def test_a_file_over_the_limit_is_refused_with_the_cause(shell):
    ended = shell("truncate -s 2G x; gsutil cp x gs://work/x; status=$?; rm x; exit $status")
    assert (ended.returncode, "exceeds the limit" in ended.stderr) == (1, True), ended.stderr


@pytest.mark.parametrize(
    "line",
    ["gsutil acl get gs://work", "gsutil cp -Z f.txt gs://work", "gcloud compute ssh", "gcloud"],
)
def test_what_only_the_real_tools_have_is_named(shell, line):
    ended = shell(line)
    assert (ended.returncode, ended.changes) == (127, set())
    assert ended.stderr.startswith("mountproof: the stand-in lacks ")
