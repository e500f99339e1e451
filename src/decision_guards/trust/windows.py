"""Closing a window of verdicts, and approving promotions. Each issues a snapshot, which the ledger keeps."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from decision_guards.ledger import Ledger
from decision_guards.ledger.records import Label
from decision_guards.trust.labels import had_to_act
from decision_guards.trust.models import trainings, versions_in_use
from decision_guards.trust.planted import check_not_halted, why_halted
from decision_guards.trust.promotion import OfferCounts, Targets, TierScope, TierStatus, TierVersion, added
from decision_guards.trust.provenance import Offer, offers_in
from decision_guards.trust.snapshot import TrustSnapshot, latest_snapshot

Window = dict[TierScope, dict[TierVersion, tuple[OfferCounts, ...]]]
"""Within a scope, the version seen last comes last."""


def close_window(ledger: Ledger, *, auto_promote: bool = False, **targets: float) -> TrustSnapshot:
    """Count the verdicts since the last snapshot, demote at once, and propose promotions.

    ``miss_rate``, ``agreement``, ``confidence`` and ``budget`` change the targets, and stay for later windows.
    """

    def closed(last: TrustSnapshot) -> TrustSnapshot:
        terms = last.targets._replace(**{name: float(value) for name, value in targets.items()}).check()
        reader, labels = _OfferReader(ledger, last.last_verdict), ledger.labels()
        retired = _retired(ledger)
        statuses = _advanced(last, _tallied(_still_counting(reader, last, retired)), terms)
        for offer in _missed(ledger, labels[last.labels_read :]):
            if (now := statuses.get(offer.scope)) and now.stage != "shadow" and now.version == offer.version:
                statuses[offer.scope] = now.demoted("A person labelled a verdict that it settled as a miss.")
        ready = _waiting(statuses.values(), retired) if auto_promote and not why_halted(ledger) else []
        statuses |= {now.scope: now.promoted(last.number + 1, None, terms) for now in ready}
        return _next(last, statuses, targets=terms, last_verdict=reader.seq, labels_read=len(labels))

    return _issue(ledger, closed)


def approve(ledger: Ledger, *keys: str, by: str | None = None) -> TrustSnapshot:
    """Make the waiting promotions that have these keys. It refuses while the top tier fails a planted check."""
    check_not_halted(ledger)
    return _answer(ledger, keys, lambda status, last: status.promoted(last.number + 1, by, last.targets))


def decline(ledger: Ledger, *keys: str) -> TrustSnapshot:
    """Drop the waiting promotions that have these keys. Each tier starts a new trial."""
    return _answer(ledger, keys, lambda status, last: status.declined())


def demote(ledger: Ledger, key: str) -> TrustSnapshot:
    """Send the tier whose status has this key back to shadow."""

    def demoted(last: TrustSnapshot) -> TrustSnapshot:
        status = next((one for one in last.statuses if one.key == key and one.stage != "shadow"), None)
        if status is None:
            raise ValueError(f"No promoted tier has the key {key!r}. Its status may have changed.")
        return _next(last, last.by_scope | {status.scope: status.demoted("A person sent it back to shadow.")})

    return _issue(ledger, demoted)


def statuses(ledger: Ledger) -> list[dict[str, Any]]:
    """Each status in the latest snapshot, as JSON data. A promotion waits where ``proposed`` is set.

    A status belongs to the version that earned it. Where that is a learned model which is no longer in use, the row
    is ``retired`` and offers no promotion, and the model that replaced it has a row of its own, in shadow.
    """
    snapshot, retired = latest_snapshot(ledger), _retired(ledger)
    shown = []
    for status in snapshot.statuses:
        if status.version.model in retired:
            if successor := retired[status.version.model]:
                version = status.version._replace(model=successor)
                shown.append(TierStatus(scope=status.scope, version=version, reason="No window has counted it yet."))
            status = status.model_copy(update={"proposed": None, "reason": "This version is not in use."})
        shown.append(status)
    risk = 1 - snapshot.targets.confidence
    return [
        {
            "key": status.key,
            "retired": status.version.model in retired,
            **status.scope._asdict(),
            **status.version._asdict(),
            **status.model_dump(include={"stage", "proposed", "reason", "approved_by", "share"}),
            **{name: sum(getattr(tally, name) for tally in status.tallies) for name in OfferCounts._fields[1:]},
            "miss_rate": status.miss_rate(risk)._asdict(),
            "agreement": status.agreement(risk)._asdict(),
        }
        for status in shown
    ]


def _retired(ledger: Ledger) -> dict[str, str | None]:
    """The learned models that are not in use, each with the version that is."""
    known = trainings(ledger)
    in_use = versions_in_use(known)
    return {one.version: in_use[one.folder] for one in known if one.version not in in_use.values()}


def _still_counting(offers: Iterable[Offer], last: TrustSnapshot, retired: Container[str]) -> Iterator[Offer]:
    """A retired model's offers count towards its own status, and never displace another version's."""
    for offer in offers:
        status = last.by_scope.get(offer.scope)
        if offer.version.model not in retired or (status and status.version == offer.version):
            yield offer


def _waiting(statuses: Iterable[TierStatus], retired: Container[str]) -> list[TierStatus]:
    return [status for status in statuses if status.proposed and status.version.model not in retired]


def _tallied(offers: Iterable[Offer]) -> Window:
    window: Window = defaultdict(dict)
    seen: set[int] = set()  # a cache around the tiers repeats a record, which is no new evidence
    for offer in offers:
        if (mark := hash((offer.decision, offer.scope))) not in seen:
            seen.add(mark)
            window[offer.scope][offer.version] = added([*window[offer.scope].pop(offer.version, ()), offer.tally])
    return window


def _advanced(last: TrustSnapshot, window: Window, targets: Targets) -> dict[TierScope, TierStatus]:
    result = {where: status.with_share(targets) for where, status in last.by_scope.items()}
    if targets.is_stricter_than(last.targets):
        result = {where: status.demoted("The targets were made stricter.") for where, status in result.items()}
    for where, versions in window.items():
        before = result.get(where)
        # A worker that has not yet met the new model may be the last to write, so any other version wins.
        version = next((v for v in reversed(versions) if not before or v != before.version), None)
        if version is None:
            result[where] = result[where].after(versions[result[where].version], targets)
            continue
        now = TierStatus(scope=where, version=version).after(versions[version], targets)
        note = "A model or the question has a new version. " if before else ""
        result[where] = now.model_copy(update={"reason": note + now.reason})
    return result


@dataclass
class _OfferReader:
    """The offers after ``seq``, which moves on as they are read."""

    ledger: Ledger
    seq: int

    def __iter__(self) -> Iterator[Offer]:
        for entry in self.ledger.verdicts(after=self.seq, judge="decider"):
            self.seq = entry.seq
            yield from offers_in(entry.verdict.provenance)


def _missed(ledger: Ledger, labels: Iterable[Label]) -> Iterator[Offer]:
    """The lower tiers' answers behind verdicts that, a person says, let something through."""
    for verdict_id in {label.verdict_id for label in labels if not label.right and label.source != "model"}:
        entry = ledger.get(verdict_id)
        if entry and entry.label and not entry.label.right and had_to_act(entry.verdict, right=False):
            yield from (offer for offer in offers_in(entry.verdict.provenance) if offer.used)


def _answer(
    ledger: Ledger, keys: Iterable[str], change: Callable[[TierStatus, TrustSnapshot], TierStatus]
) -> TrustSnapshot:
    def answered(last: TrustSnapshot) -> TrustSnapshot:
        waiting = {status.key: status for status in _waiting(last.statuses, _retired(ledger))}
        if unknown := [key for key in keys if key not in waiting]:
            raise ValueError(f"No promotion waits under the key {unknown[0]!r}. It may be answered or withdrawn.")
        return _next(last, last.by_scope | {waiting[key].scope: change(waiting[key], last) for key in keys})

    return _issue(ledger, answered)


def _next(last: TrustSnapshot, statuses: dict[TierScope, TierStatus], **changes: Any) -> TrustSnapshot:
    kept = {name: getattr(last, name) for name in ("targets", "last_verdict", "labels_read")}
    ordered = tuple(statuses[where] for where in sorted(statuses))
    return TrustSnapshot(number=last.number + 1, statuses=ordered, **kept | changes)


def _issue(ledger: Ledger, follow: Callable[[TrustSnapshot], TrustSnapshot]) -> TrustSnapshot:
    """A number can be taken once. Whoever comes second starts again from the winner's snapshot."""
    while True:
        snapshot = follow(latest_snapshot(ledger))
        if snapshot.issue(ledger):
            return snapshot
