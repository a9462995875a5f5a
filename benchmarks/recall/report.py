"""Survivors, their excuses, and the figures."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel

from benchmarks.recall.changes import Change
from benchmarks.recall.judge import Verdict

TARGET_PERCENT = 90
EXCUSED = Path(__file__).with_name("excused.toml")


class Excuse(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reason: Literal["no user could tell", "no source forbids it"]
    why: str = Field(min_length=1)


def read_excuses(path: Path) -> dict[str, Excuse]:
    return RootModel[dict[str, Excuse]].model_validate(tomllib.loads(path.read_text())).root


def report(
    reference: str, judged: list[tuple[Change, Verdict]], excuses: dict[str, Excuse]
) -> bool:
    """Print one reference's part. Whether it meets the target."""
    counts = Counter(verdict.outcome for _, verdict in judged)
    survivors = [(change, verdict) for change, verdict in judged if verdict.outcome == "survived"]
    caught, counted = counts["caught"], counts["caught"] + counts["survived"]
    owed = counted - sum(change.id in excuses for change, _ in survivors)
    print(
        f"\n{reference}: raw {_share(caught, counted)}, adjusted {_share(caught, owed)}; "
        f"{counts['crashed']} crashes left out"
    )
    for change, verdict in sorted(survivors, key=lambda pair: (pair[0].file, pair[0].line)):
        excuse = excuses.get(change.id)
        label = f"excused, {excuse.reason}: {excuse.why}" if excuse else f"MISSED, {verdict.detail}"
        print(f"  {change.id} {change.file}:{change.line}  {change.diff()}  ({label})")
    return owed > 0 and 100 * caught >= TARGET_PERCENT * owed


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole}" + (f" = {part / whole:.1%}" if whole else "")
