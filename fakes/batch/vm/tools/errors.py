"""The ways in which a command fails."""

from __future__ import annotations


class Lacks(Exception):
    """The real tool may have this command or flag, and the stand-in does not."""


class Failure(Exception):
    """What the real tools also refuse, in the words of each."""

    def __init__(self, gsutil: str, gcloud: str) -> None:
        super().__init__(gsutil)
        self.gsutil, self.gcloud = gsutil, gcloud


class NoSuchObject(Failure):
    pass


def refused(gsutil: str, gcloud: str = "") -> Failure:
    return Failure(f"CommandException: {gsutil}", gcloud or gsutil)


def unmatched(urls: list[str]) -> Failure:
    return Failure(
        "\n".join(f"CommandException: No URLs matched: {url}" for url in urls),
        "\n".join(["The following URLs matched no objects or files:", *urls]),
    )
