"""Turns a scenario's job text into a script, and keeps the files that scripts work on."""

import shlex
from pathlib import Path

from mountproof.fakes.core.files import make_folder
from mountproof.steps.datawarp.cluster import Cluster
from mountproof.steps.jobs import MarkerFiles, with_first_command

PRELUDE = """\
exec 2>> {base}.log
set -eu
pause() {{ : > {base}.paused; until [ -e {gate} ]; do sleep 0.05; done; : > {base}.resumed; }}"""
MAX_READ_BYTES = 2**16


def read_start(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open(errors="replace") as file:
        return file.read(MAX_READ_BYTES)


class Home:
    """The users' own file system, `{home}` in a job's text. Its files hold random values."""

    def __init__(self, cluster: Cluster) -> None:
        self._trial = cluster.trial
        self.directory = cluster.trial.workspace / "home"
        self.contents: dict[str, str] = {}
        make_folder(self.directory)

    def create(self, name: str) -> None:
        path = self.directory / name
        make_folder(path.parent)
        self.contents[name] = self._trial.token()
        path.write_text(self.contents[name])
        path.chmod(0o666)


class Scripts(MarkerFiles):
    """A script stops at its first error, and waits at the command `pause` until it is let go."""

    def __init__(self, cluster: Cluster, home: Home) -> None:
        super().__init__(cluster.trial)
        self._cluster = cluster
        self._home = home
        self._gate = self.directory / "go"
        self.submitted_at: dict[str, int] = {}
        """For each script, how long the journal was before its submission."""

    def script(self, body: str, token: str) -> str:
        self._cluster.site  # noqa: B018 - the dialect is agreed before the first job
        self.submitted_at[token] = len(self._cluster.world.journal())
        body = body.replace("{home}", shlex.quote(str(self._home.directory)))
        base, gate = (shlex.quote(str(path)) for path in (self.directory / token, self._gate))
        return super().script(with_first_command(body, PRELUDE.format(base=base, gate=gate)), token)

    def has_paused(self, token: str) -> bool:
        return (self.directory / f"{token}.paused").exists()

    def has_resumed(self, token: str) -> bool:
        return (self.directory / f"{token}.resumed").exists()

    def let_go(self) -> None:
        self._gate.touch()

    def errors(self) -> str:
        logs = (read_start(self.directory / f"{token}.log") for token in self.submitted_at)
        return "".join(f"script {number}: {log}" for number, log in enumerate(logs, 1) if log)
