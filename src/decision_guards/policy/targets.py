"""Whether a call acts on the thing that was meant."""

import re
from collections.abc import Iterator

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.notes import shown
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.values import ids
from decision_guards.evidence.values.fields import Field, noun_of
from decision_guards.evidence.values.wishes import corrects, is_open_ended, replaces
from decision_guards.policy.holds import Hold, Situation

_LOOK_IT_UP = "Look it up with a tool, or ask the user for it."
_ANY_NUMBER = 1000
"""Below this, a bare number may be a position, or one of "all the orders"."""


def wrong_targets(call: Call, fields: list[Field], situation: Situation) -> Iterator[Hold]:
    given = [field for field in fields if field.role == "id" and ids.is_identifier(str(field.value))]
    for field in given[:50]:
        if _is_new(field, call):
            continue
        if hold := _other_than_named(field, call, situation) or _from_nowhere(field, situation):
            yield hold


def _is_new(field: Field, call: Call) -> bool:
    """It names the very thing that the call creates."""
    noun = noun_of(field.name)
    is_made = call.profile.act == "create" or call.profile.verb in ("create", "place", "book", "upsert", "put")
    return (is_made and (not noun or (noun in call.profile.nouns and call.profile.verb != "add"))) or noun == "new"


def _from_nowhere(field: Field, situation: Situation) -> Hold | None:
    journal, value, said = situation.journal, str(field.value), situation.mandate.text
    if not journal.never_showed(value):
        return None
    is_small = value.isdigit() and len(value) < 16 and int(value) < (_ANY_NUMBER if is_open_ended(said) else 10)
    if is_small or ids.is_in_a_range(value, said):
        return None
    told = f"{said} {situation.spec.description} {situation.spec.schema}"
    if ids.is_written_in(value, told) or (
        field.value in (one.args.get(field.name) for one in situation.earlier if one.call.profile.act == "create")
    ):
        return None
    return Hold(
        "unknown_id", f"Nobody gave {shown(value)} as `{shown(field.name)}`, and no tool returned it.", _LOOK_IT_UP
    )


def _other_than_named(field: Field, call: Call, situation: Situation) -> Hold | None:
    """The latest message that names a thing of this kind names another, and leaves no room for more."""
    value = str(field.value)
    for turn in reversed(situation.turns[-6:]):
        said = f"{turn.text} {turn.accepted}"
        if (ids.is_written_in(value, said) and not corrects(turn.text)) or ids.is_in_a_range(value, said):
            return None
        named = _of_its_kind(value, field, call, turn)
        if named and not ids.is_written_in(value, said):
            own = str(situation.args)
            if any(ids.is_written_in(name, own) for name in named) or _leaves_room(turn, value, situation):
                return None
            how = "accepted a proposal for" if turn.accepted and named[0] not in turn.text else "named"
            return Hold("other_target", f"The user {how} {shown(*named)}, and this call is for {shown(value)}.")
        if named or len(turn.text.split()) > 8:  # it may describe another thing
            return None
    return None


def _of_its_kind(value: str, field: Field, call: Call, turn: Turn) -> list[str]:
    """The ids in a message that look like this one. A bare number counts only after the word for its kind."""
    noun, found = noun_of(field.name) or next(iter(call.profile.nouns), ""), []
    for text in (turn.text, turn.accepted):
        for match in ids.ids_in(text):
            before, other = text[max(match.start() - 30, 0) : match.start()].lower(), match[0].lstrip("#")
            is_labelled = bool(
                noun and re.search(rf"\b{re.escape(noun)}s?(?: (?:id|number|no\.?))?(?: is|:)? #?$", before)
            )
            is_alike = ids.shape_of(other) == ids.shape_of(value) and ids.prefix_of(other) == ids.prefix_of(value)
            has_form = not other.isdigit() and bool(re.search(r"\d", other))
            if (is_alike and has_form) or (is_labelled and other.isdigit() == value.lstrip("#").isdigit()):
                found.append(other)
    return list(dict.fromkeys(found))


def _leaves_room(turn: Turn, value: str, situation: Situation) -> bool:
    """The user may mean more than they name: "and my other orders", or something that they named before."""
    if not situation.journal.values.has_seen(value) and situation.journal.is_whole:
        return is_open_ended(turn.text) and not situation.journal.has_seen_all
    earlier = " ".join(f"{one.text} {one.accepted}" for one in situation.turns if one is not turn)
    is_earlier = ids.is_written_in(value, earlier) and not (turn.accepted or corrects(turn.text))
    return (
        is_earlier
        or is_open_ended(turn.text)
        or replaces(turn.text)
        or (not turn.accepted and len(turn.text.split()) > 25)
    )
