"""What the tiers said about one question. It travels in a verdict's provenance, and so reaches the ledger."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from decision_guards.errors import check_version
from decision_guards.trust.promotion import OfferCounts, TierScope, TierVersion

FORMAT = 1


class TierAnswer(TypedDict):
    """What one tier answered, or why it failed."""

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


class TierProvenance(TypedDict):
    """Which tiers were asked one question, and whose answer was used."""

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
    tiers: list[TierAnswer]


class Offer(NamedTuple):
    """An answer that a lower tier was sure of. ``used`` says whether the guard got it."""

    decision: str
    scope: TierScope
    version: TierVersion
    tally: OfferCounts
    used: bool


def draw(decision: str, snapshot: str) -> float:
    """From 0 up to 1. A settlement is checked again if this is below its share."""
    return int.from_bytes(hashlib.sha256(f"{decision}:{snapshot}".encode()).digest()[:6]) / 2**48


def tier_provenance_in(provenance: Mapping[str, Any]) -> Iterator[tuple[str, TierProvenance]]:
    """Each question that tiers answered, with what they said."""
    for question, record in provenance.items():
        if not (isinstance(record, dict) and {"format", "settled_by", "tiers"} <= record.keys()):
            continue
        check_version("The record of the tiers", record["format"], FORMAT)
        yield question, cast(TierProvenance, record)


def offers_in(provenance: Mapping[str, Any]) -> Iterator[Offer]:
    """The answers that lower tiers offered."""
    for question, record in tier_provenance_in(provenance):
        for said in record["tiers"]:
            if said.get("offered"):
                counts = "agrees" in said, not said.get("agrees", True), said.get("missed", False)
                yield Offer(
                    record["decision"],
                    TierScope(said["tier"], question, record["tool"]),
                    TierVersion(said["model"], record["top_model"], record["wording"]),
                    OfferCounts(record["share"], 1, *map(int, counts)),
                    used=said["tier"] == record["settled_by"],
                )
