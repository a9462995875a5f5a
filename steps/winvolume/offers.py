"""What slots offer, held against what their volumes have."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from mountproof.base.errors import Nonconformance
from mountproof.base.limits import MIB
from mountproof.run.world_client import RemoteWorld
from mountproof.steps.winvolume.history import Offer
from mountproof.steps.winvolume.protocol import NodeSettings

SLACK_BYTES = MIB
"""Small files come and go between the node's measurement and ours."""
LEAST_SHARE = 0.75
"""A node may keep a margin. One that merges two volumes offers a half."""


class Supply(NamedTuple):
    """The volume behind a slot, and its available bytes less the reserve."""

    volume: str
    usable: int


NO_SUPPLY = Supply("no configured volume", 0)


def supplies(world: RemoteWorld, settings: NodeSettings) -> dict[int, Supply]:
    """By slot."""
    spaces = {path: world.call("space", path=path) for path in dict.fromkeys(settings.execute)}
    reserve = settings.reserved_mib * MIB
    return {
        slot: Supply(spaces[path]["volume"], max(0, spaces[path]["available"] - reserve))
        for slot, path in enumerate(settings.execute, start=1)
    }


def by_volume(offered: Mapping[int, int], supplied: Mapping[int, Supply]) -> list[Offer]:
    """A slot that is not listed offers nothing, and one that is not configured has nothing."""
    slots: dict[str, dict[int, int]] = defaultdict(dict)
    for slot in sorted({*supplied, *offered}):
        slots[supplied.get(slot, NO_SUPPLY).volume][slot] = offered.get(slot, 0)
    usable = dict([NO_SUPPLY, *supplied.values()])
    return [Offer(volume, slots[volume], usable[volume]) for volume in slots]


def exceeds(offer: Offer) -> bool:
    return sum(offer.slots.values()) > (offer.usable + SLACK_BYTES if offer.usable else 0)


def must_not_exceed(offer: Offer, unmet: type[Nonconformance] = Nonconformance) -> None:
    if min(offer.slots.values()) < 0 or exceeds(offer):
        expected = f"the slots on {offer.volume} offer from 0 to {_mib(offer.usable)} in all"
        raise unmet(expected, _shares(offer))


def must_be_fair(offer: Offer, unmet: type[Nonconformance] = Nonconformance) -> None:
    must_not_exceed(offer, unmet)
    if sum(offer.slots.values()) < offer.usable * LEAST_SHARE:
        expected = f"the slots on {offer.volume} offer {_mib(offer.usable)} in all"
        raise unmet(expected, _shares(offer))


def _shares(offer: Offer) -> str:
    return ", ".join(f"slot {slot} offers {_mib(size)}" for slot, size in offer.slots.items())


def _mib(size: int) -> str:
    return f"{size // MIB:,} MiB" if abs(size) >= MIB else f"{size // 1024} KiB"
