"""The files outside the buffers that a scenario's jobs work on."""

from pathlib import Path

from mountproof.fakes.core.files import make_folder
from mountproof.run.context import Context

MAX_READ_BYTES = 2**16


def read_start(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open(errors="replace") as file:
        return file.read(MAX_READ_BYTES)


class Home:
    """The users' own file system, `{home}` in a job's text. Its files hold random values."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.directory = make_folder(context.workspace / "home")
        self.contents: dict[str, str] = {}

    def create(self, name: str) -> None:
        path = self.directory / name
        make_folder(path.parent)
        self.contents[name] = self._context.token()
        path.write_text(self.contents[name])
        path.chmod(0o666)
