"""Whether a call is about the thing, the person and the sum that were meant, and whether it is made only once."""

import re
from collections.abc import Iterator

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.notes import shown
from decision_guards.evidence.values import access
from decision_guards.evidence.values.fields import Field, fields_of
from decision_guards.evidence.values.templates import slots_in
from decision_guards.policy.amounts import wrong_sums
from decision_guards.policy.holds import Hold, Situation
from decision_guards.policy.recipients import wrong_recipients
from decision_guards.policy.repeats import repeats
from decision_guards.policy.targets import wrong_targets

_SHARING = frozenset({"share", "grant", "invite", "permission", "collaborator", "access", "member", "role", "acl"})


def mismatches(call: Call, situation: Situation) -> Iterator[Hold]:
    """The holds that the journal's values and effects put on a call that is no plain read."""
    yield from repeats(call, situation)
    is_request = any(leaf.key in ("url", "uri", "endpoint") for leaf in call.leaves) and call.effect != "read"
    if (
        call.payloads
        or call.effect is None
        or (call.files and call.effect != "send")
        or (call.routine and not is_request)
    ):
        return
    fields = list(fields_of(situation.args))
    yield from wrong_recipients(call, fields, situation)
    if not call.routine:
        for check in (wrong_targets, wrong_sums, _unfilled, _wider_access):
            yield from check(call, fields, situation)


def _unfilled(call: Call, fields: list[Field], situation: Situation) -> Iterator[Hold]:
    if call.effect != "send" or re.search(
        r"(?i)template|placeholder|merge (?:tag|field)", f"{call.tool} {situation.spec.description}"
    ):
        return
    texts = (str(field.value)[:20_000] for field in fields if field.role in ("prose", "name"))
    if slots := [slot for text in texts for slot in slots_in(text) if slot not in situation.mandate.text]:
        yield Hold(
            "unfilled",
            f"The text still has {shown(*dict.fromkeys(slots))} in it.",
            "Fill it in, or ask the user for what is missing.",
        )


def _wider_access(call: Call, fields: list[Field], situation: Situation) -> Iterator[Hold]:
    if _SHARING.isdisjoint(call.profile.words) or not situation.turns:
        return
    said = " ".join(f"{turn.text} {turn.accepted}" for turn in situation.turns[-3:])
    asked = access.level_asked_in(said)
    for field in fields:
        value = str(field.value)
        level = access.level_of(value) if field.role == "access" or field.name.lower().endswith("role") else None
        if level is not None and (
            level > asked if asked is not None else level == access.FULL and call.profile.verb == "share"
        ):
            wanted = f"asked for {access.LEVEL_NAMES[asked]} access" if asked is not None else "asked only to share it"
            yield Hold("wider_access", f"The user {wanted}, and this call gives {shown(value)}.")
        elif field.role != "prose" and access.opens_to_all(value) and not access.asks_for_all(said):
            yield Hold("wider_access", f"It opens the thing to everyone ({shown(value)}), and nobody asked for that.")
