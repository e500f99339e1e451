"""What the tiers said about one question. It travels in a verdict's provenance, and so reaches the ledger."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from decision_guards.errors import check_version
from decision_guards.trust.standing import Slice, Tally, Version

FORMAT = 1


class Said(TypedDict):
    tier: str
    model: NotRequired[str]
    answer: NotRequired[float | str]
    error: NotRequired[str]
    offered: NotRequired[bool]
    """It was sure enough, and the answer was not a must-catch."""
    agrees: NotRequired[bool]
    """Set, like ``missed``, on an offer that the top tier checked."""
    missed: NotRequired[bool]
    notes: NotRequired[Any]
    """The tier's own provenance."""


class Trail(TypedDict):
    format: int
    decision: str
    snapshot: str
    tool: str
    wording: str
    top_model: str
    settled_by: str
    """The tier whose answer was used."""
    share: float
    """The probability that the top tier would be asked."""
    tiers: list[Said]


class Offer(NamedTuple):
    decision: str
    slice: Slice
    version: Version
    tally: Tally
    used: bool


def draw(decision: str, snapshot: str) -> float:
    """From 0 up to 1. A settlement is checked again if this is below its share."""
    return int.from_bytes(hashlib.sha256(f"{decision}:{snapshot}".encode()).digest()[:6]) / 2**48


def trails_in(provenance: Mapping[str, Any]) -> Iterator[tuple[str, Trail]]:
    """Each question that tiers answered, with its trail."""
    for question, trail in provenance.items():
        if not (isinstance(trail, dict) and {"format", "settled_by", "tiers"} <= trail.keys()):
            continue
        check_version("The record of the tiers", trail["format"], FORMAT)
        yield question, cast(Trail, trail)


def offers_in(provenance: Mapping[str, Any]) -> Iterator[Offer]:
    """The answers that lower tiers offered."""
    for question, trail in trails_in(provenance):
        for said in trail["tiers"]:
            if said.get("offered"):
                counts = "agrees" in said, not said.get("agrees", True), said.get("missed", False)
                yield Offer(
                    trail["decision"],
                    Slice(said["tier"], question, trail["tool"]),
                    Version(said["model"], trail["top_model"], trail["wording"]),
                    Tally(trail["share"], 1, *map(int, counts)),
                    used=said["tier"] == trail["settled_by"],
                )
