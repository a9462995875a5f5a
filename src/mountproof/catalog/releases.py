"""What each release's scenarios were, so that its certificates and known failures can be judged.

`python -m mountproof.catalog.releases` records the present feature files as this version's.
"""

from functools import cache

from pydantic import BaseModel, TypeAdapter

from mountproof import __version__
from mountproof.base.package import folder
from mountproof.catalog.requirements import features_digest
from mountproof.catalog.suite import shipped_suites

PATH = folder("features") / "releases.json"


class Release(BaseModel):
    digests: dict[str, list[str]] = {}
    """By suite, of its feature files. Version 0.1.0 was published in several states."""
    relaxed: list[str] = []
    """Requirements that it corrected so that they blame fewer backends than before."""


RELEASES = TypeAdapter(dict[str, Release])


@cache
def releases() -> dict[str, Release]:
    return RELEASES.validate_json(PATH.read_bytes())


def scenario_digests(version: str, suite: str) -> list[str] | None:
    """None for a version or a suite that this release does not know."""
    return releases().get(version, Release()).digests.get(suite)


def relaxed_in(requirement: str) -> str | None:
    versions = (version for version, it in releases().items() if requirement in it.relaxed)
    return next(versions, None)


if __name__ == "__main__":
    present = releases().setdefault(__version__, Release())
    present.digests = {suite.name: [features_digest(suite)] for suite in shipped_suites()}
    PATH.write_bytes(RELEASES.dump_json(releases(), indent=1) + b"\n")
