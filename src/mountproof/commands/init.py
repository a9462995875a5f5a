"""`mountproof init`: a vendor's starting point."""

import re
import shlex
from pathlib import Path

from mountproof.base.console import say
from mountproof.base.errors import UsageError
from mountproof.catalog.suite import find_suite
from mountproof.report import templates

FILES = {
    "backend.toml": "backend.toml",
    "driver.py": "driver.py",
    ".github/workflows/mountproof.yml": "workflow.yml",
}


def run(suite_name: str, directory: Path) -> int:
    suite = find_suite(suite_name)
    for target in FILES:
        if (directory / target).exists():
            raise UsageError(f"{directory / target} exists already; nothing was written")
    name = "-".join(re.findall(r"\w+", directory.resolve().name)) or "my-backend"
    try:
        for target, template in FILES.items():
            path = directory / target
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(templates.render(template, suite=suite, name=name), "utf-8")
            say(f"Wrote {path}")
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    configuration = shlex.quote(str(directory / "backend.toml"))
    say(f"\nNext: mountproof certify --backend {configuration} -m core -x")
    say("Each run names the next method of driver.py to fill in.")
    return 0
