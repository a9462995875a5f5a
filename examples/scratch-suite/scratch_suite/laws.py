"""What must hold at the end of every scenario."""

from typing import NamedTuple

from mountproof.authoring import NotYet


class History(NamedTuple):
    running: int
    folders: list[str]


def nothing_is_left(history: History) -> None:
    if len(history.folders) > history.running:
        raise NotYet("ended jobs keep no folder", f"the disk holds {', '.join(history.folders)}")
