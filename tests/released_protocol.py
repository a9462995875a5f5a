"""What a datawarp driver that was written for commit 29ed3b6 understands."""

import json
import re

from jsonschema import Draft202012Validator

from tests.support import ROOT

RELEASED = ROOT / "tests/product/released_protocol"
SCHEMA = json.loads((RELEASED / "driver-datawarp.schema.json").read_text())
# That commit's manual, "What a backend must understand". DataWarp alone reads `pfs`.
OPTIONS = {
    "#BB create_persistent": {"name", "capacity", "pool", "access", "type"},
    "#BB destroy_persistent": {"name"},
    "#DW jobdw": {"capacity", "pool", "access_mode", "type", "pfs"},
    "#DW swap": set(),
    "#DW persistentdw": {"name"},
    "#DW stage_in": {"type", "source", "destination"},
    "#DW stage_out": {"type", "source", "destination"},
    # Not in its manual, but its DW-064 sent these to be rejected.
    "#DW create_persistent": {"name", "capacity"},
    "#DW destroy_persistent": {"name"},
}
LATER_SYNTAX = re.compile(r"%|capacity=\d+n", re.IGNORECASE)
"""Placeholders, and sizes in nodes."""


def requests_in(run):
    logs = sorted(run.reports.glob("*/evidence/*/*/protocol.log"))
    lines = (line for log in logs for line in log.read_text().splitlines())
    return [json.loads(line[2:]) for line in lines if line.startswith("> ")]


def unknown_in(request):
    """Each part of a request that such a driver would not know."""
    method, parameters = request["method"], request["params"]
    if f"{method}.params" not in SCHEMA["$defs"]:
        return [f"the method {method}"]
    validator = Draft202012Validator({**SCHEMA, "$ref": f"#/$defs/{method}.params"})
    complaints = [error.message for error in validator.iter_errors(parameters)]
    script = re.sub(r"\\\n#[A-Z]+", "", parameters.get("script", ""))
    directives = re.findall(r"^#[A-Z].*", script, re.MULTILINE)
    return complaints + [line for line in directives if not _is_known(line)]


def _is_known(directive):
    words = directive.split()
    known = OPTIONS.get(" ".join(words[:2]))
    keys = {word.partition("=")[0] for word in words if "=" in word}
    return known is not None and keys <= known and not LATER_SYNTAX.search(directive)
