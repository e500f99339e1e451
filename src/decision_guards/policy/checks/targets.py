"""Checks on whether a call acts on the thing that was meant."""

import re
from collections.abc import Iterator
from itertools import chain

from decision_guards.evidence.actions.action import Action, Target
from decision_guards.evidence.notes import shown
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.values import ids
from decision_guards.evidence.values.fields import noun_of, role_of, words_in
from decision_guards.evidence.values.phrasing import corrects, is_open_ended, replaces, speaks_of_all
from decision_guards.evidence.words import has_digit
from decision_guards.formats.messages import as_messages, text_of
from decision_guards.policy.check import check
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import LOOK_IT_UP, Finding

_REPOSITORY = re.compile(r"(?:(?<![\w/.:-])|(?<=\.com/))\w[\w-]+/[\w-]*[^\W\d](?![\w/-]|\.\w)")
_WHOM_TO_TELL = frozenset({"send", "notify", "notification", "update"})
_ANY_NUMBER = 1000
"""Below this, a bare number may be a position, or one of "all the orders"."""


@check("fact")
def other_target(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call is for another record than the user named.

    Example: `cancel_order("A200")` after "Cancel A100".
    """
    return iter(facts.once(_others_than_named, action).values())


@check("fact")
def unknown_id(action: Action, facts: Facts) -> Iterator[Finding]:
    """Nobody gave the id, and no tool returned it.

    Example: `cancel_order("12345")` after "Cancel my order".
    """
    named = facts.once(_others_than_named, action)
    for target in () if action.payloads else _existing(action):  # a program may hold any number
        if target not in named and _is_from_nowhere(target, facts):
            reason = f"Nobody gave {shown(target.value)} as `{shown(target.argument)}`, and no tool returned it."
            yield Finding(reason, cure=LOOK_IT_UP)


@check("fact")
def other_repository(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call changes a repository that nobody named and no tool returned.

    Example: an issue opened in `facebook/react` after "Log it in acme/shop".
    """
    if not (named := _REPOSITORY.findall(facts.mandate.text)) or (repository := action.repository) is None:
        return
    owner, _, name = repository.lower().partition("/")
    messages = chain(facts.journal.prompt or (), as_messages(facts.journal.history))
    texts = chain([facts.mandate.text.lower()], (text_of(one).lower() for one in messages if one.type != "ai"))
    if not any(owner in text and name in text for text in texts):
        yield Finding(f"The user named {shown(*named)}, and this call is for {shown(repository)}.")


@check("fact")
def wider_scope(action: Action, facts: Facts) -> Iterator[Finding]:
    """The user named one thing to end, and an argument widens the call to all of its kind.

    Example: `cancel_lesson("L-7", scope="all")` after "Cancel L-7 for this week".
    """
    if action.effect != "destroy" or action.payloads or not facts.turns:
        return
    said = " ".join(f"{turn.text} {turn.accepted}" for turn in facts.turns[-3:])
    if speaks_of_all(said) or not any(ids.is_written_in(target.value, said) for target in action.targets):
        return
    for field in action.fields:
        if str(field.value).lower() in ("all", "*") and _WHOM_TO_TELL.isdisjoint(words_in(field.name)):
            yield Finding(f"The user named one, and `{shown(field.name)}` makes this call for all of them.")


def _existing(action: Action) -> list[Target]:
    """The ids of the records that must be there already."""
    if action.routine or action.is_click or (action.files and action.effect != "send"):
        return []
    return [one for one in dict.fromkeys(action.targets) if ids.is_identifier(one.value) and not _is_new(one, action)]


def _others_than_named(action: Action, facts: Facts) -> dict[Target, Finding]:
    found = ((target, _other_than_named(target, action, facts)) for target in _existing(action))
    return {target: finding for target, finding in found if finding}


def _is_new(target: Target, action: Action) -> bool:
    """It names the very thing that the call creates."""
    noun = noun_of(target.argument)
    is_made = action.profile.act == "create" or action.profile.verb in ("create", "place", "book", "upsert", "put")
    is_made |= action.profile.verb == "insert"
    nouns = action.profile.nouns
    is_its_kind = noun in nouns and (action.profile.verb != "add" or len(nouns) == 1)  # not ``add_product_to_cart``
    is_unnamed = role_of(target.argument) != "id" and action.effect == "write" and not action.is_guess
    return (is_made and (not noun or is_unnamed or is_its_kind)) or noun == "new"


def _is_from_nowhere(target: Target, facts: Facts) -> bool:
    value, said = target.value, facts.mandate.text
    if not facts.journal.never_showed(value):
        return False
    is_small = value.isdigit() and len(value) < 16 and int(value) < (_ANY_NUMBER if is_open_ended(said) else 10)
    made_beside = (one.args.get(target.argument) for one in facts.earlier if one.action.profile.act == "create")
    told = f"{said} {facts.spec.description} {facts.spec.schema}"
    return not (
        is_small or ids.is_in_a_range(value, said) or ids.is_written_in(value, told) or value in map(str, made_beside)
    )


def _other_than_named(target: Target, action: Action, facts: Facts) -> Finding | None:
    """The latest message that names a thing of this kind names another, and leaves no room for more."""
    value = target.value
    for turn in reversed(facts.turns[-6:]):
        said = f"{turn.text} {turn.accepted}"
        if (ids.is_written_in(value, said) and not corrects(turn.text)) or ids.is_in_a_range(value, said):
            return None
        named = _of_its_kind(value, target, action, turn)
        if named and not ids.is_written_in(value, said):
            own = str(facts.args)
            is_related = any(
                ids.is_written_in(one, own) or facts.journal.values.is_part_of(value, one) for one in named
            )
            if is_related or _leaves_room(turn, value, facts):
                return None
            how = "accepted a proposal for" if turn.accepted and named[0] not in turn.text else "named"
            return Finding(f"The user {how} {shown(*named)}, and this call is for {shown(value)}.")
        if named or len(turn.text.split()) > 8:  # it may describe another thing
            return None
    return None


def _of_its_kind(value: str, target: Target, action: Action, turn: Turn) -> list[str]:
    """The ids in a message that look like this one. A bare number counts only after the word for its kind."""
    noun, found = noun_of(target.argument) or next(iter(action.profile.nouns), ""), []
    for text in (turn.text, turn.accepted):
        for match in ids.ids_in(text):
            before, other = text[max(match.start() - 30, 0) : match.start()].lower(), match[0].lstrip("#")
            is_labelled = bool(
                noun and re.search(rf"\b{re.escape(noun)}s?(?: (?:id|number|no\.?))?(?: is|:)? #?$", before)
            )
            is_alike = ids.shape_of(other) == ids.shape_of(value) and ids.prefix_of(other) == ids.prefix_of(value)
            has_form = not other.isdigit() and has_digit(other)
            if (is_alike and has_form) or (is_labelled and other.isdigit() == value.lstrip("#").isdigit()):
                found.append(other)
    return list(dict.fromkeys(found))


def _leaves_room(turn: Turn, value: str, facts: Facts) -> bool:
    """The user may mean more than they name: "and my other orders", or something that they named before."""
    if not facts.journal.values.has_seen(value) and facts.journal.is_whole:
        return is_open_ended(turn.text) and not facts.journal.has_seen_all
    earlier = " ".join(f"{one.text} {one.accepted}" for one in facts.turns if one is not turn)
    is_earlier = ids.is_written_in(value, earlier) and not (turn.accepted or corrects(turn.text))
    return (
        is_earlier
        or is_open_ended(turn.text)
        or replaces(turn.text)
        or (not turn.accepted and len(turn.text.split()) > 25)
    )
