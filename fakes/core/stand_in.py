"""What stands in for a container image, since none is ever pulled."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any

from pydantic import Field, model_validator

from mountproof.fakes.core.world import Settings

Word = Annotated[str, Field(pattern=r"^[^\x00]+$")]


class StandIn(Settings):
    """An entry of `[images]`. A string alone is its `folder`."""

    folder: Word | None = None
    """Programs of the user's, which show read-only in the container."""
    program: Word | None = None
    """In place of `folder`: the installation that has this in its bin/."""
    at: Annotated[str, Field(pattern=r"^(/[^/\x00]+)+/?$")] | None = None
    """Where the folder shows. By default at its own path, which a virtual environment needs."""
    entrypoint: list[Word] = Field(default_factory=list)
    """The image's own."""

    @model_validator(mode="before")
    @classmethod
    def _take_a_folder_alone(cls, entry: Any) -> Any:
        return {"folder": entry} if isinstance(entry, str) else entry

    @model_validator(mode="after")
    def _has_one_source(self) -> "StandIn":
        if self.folder and self.program:
            raise ValueError("`folder` and `program` exclude each other")
        return self


def stand_in_for(image: str, stand_ins: Mapping[str, StandIn]) -> StandIn | None:
    """By the whole name, then by the name without its tag or digest, then by the first pattern."""
    path, slash, last = image.partition("@")[0].rpartition("/")
    names = (image, path + slash + last.partition(":")[0])
    exact = (name for name in names if name in stand_ins)
    patterns = (key for key in stand_ins if any(fnmatchcase(name, key) for name in names))
    return stand_ins.get(next(exact, None) or next(patterns, ""))
