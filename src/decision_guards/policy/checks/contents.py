"""Checks on what a call says, grants and replaces."""

import re
from collections.abc import Iterator

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.notes import shown
from decision_guards.evidence.values import access
from decision_guards.evidence.values.fields import words_in
from decision_guards.evidence.values.templates import slots_in
from decision_guards.evidence.work.edits import stand_in
from decision_guards.policy.check import check
from decision_guards.policy.checks.overwrites import SHORTENING
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.run.repeats import OVERWRITING

_FRAGMENT = 0.25
_SHARING = frozenset({"share", "grant", "invite", "permission", "collaborator", "access", "member", "role", "acl"})


@check("fact")
def unfilled(action: Action, facts: Facts) -> Iterator[Finding]:
    """A message still has a slot of its template in it.

    Example: "Dear [NAME]".
    """
    if action.effect != "send" or re.search(
        r"(?i)template|placeholder|merge (?:tag|field)", f"{action.tool} {facts.spec.description}"
    ):
        return
    texts = [str(field.value) for field in action.fields if field.role in ("prose", "name", None)]
    if slots := {slot: None for text in texts for slot in slots_in(text) if slot not in facts.mandate.text}:
        yield Finding(f"The text still has {shown(*slots)} in it.", "Fill it in, or ask the user for what is missing.")


@check("fact")
def wider_access(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call gives more access than was asked for, or gives it to everyone.

    Example: `role="owner"` after "Share it, view only".
    """
    if _SHARING.isdisjoint(action.profile.words) or action.payloads or not facts.turns:
        return
    said = " ".join(f"{turn.text} {turn.accepted}" for turn in facts.turns[-3:])
    asked = access.level_asked_in(said)
    for field in action.fields:
        value = str(field.value)
        may_be_level = field.role == "access" or field.name.lower().endswith("role") or (not field.role and value[2:])
        level = access.level_of(value) if may_be_level else None
        if level is not None and (
            level > asked if asked is not None else level == access.FULL and action.profile.verb == "share"
        ):
            wanted = f"asked for {access.LEVEL_NAMES[asked]} access" if asked is not None else "asked only to share it"
            yield Finding(f"The user {wanted}, and this call gives {shown(value)}.")
        elif field.role != "prose" and access.opens_to_all(value) and not access.asks_for_all(said):
            yield Finding(f"It opens the thing to everyone ({shown(value)}), and nobody asked for that.")


@check("fact")
def lost_content(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call replaces a long page or record with a small part of it, or with a note that stands for the rest.

    Example: `update_page(body=...)` with only the paragraph that was to be added.
    """
    replaces = action.profile.verb in OVERWRITING | {"replace"} or action.is_guess
    if not replaces or action.files or any(leaf.name.lower().startswith("old") for leaf in action.leaves):
        return
    values, texts = facts.journal.values, [field for field in action.fields if isinstance(field.value, str)]
    is_whole = action.profile.act == "create" or action.profile.verb == "replace"
    for target, field in ((target, field) for target in action.targets for field in texts):
        is_content = words_in(field.name)[-1:] in (("body",), ("content",), ("text",))
        is_content |= is_whole and field.role in ("prose", None)
        length = values.length_of(target.value, field.name) or values.length_of(target.value, "") * is_content
        is_short = len(field.value) < length * _FRAGMENT and facts.mandate.words.isdisjoint(SHORTENING)
        if is_short or (len(field.value) < length and stand_in(field.value)):
            reason = f"It replaces the {length:,} characters of {shown(target.value)} with {len(field.value):,}."
            yield Finding(reason, cure="Make the call again with the whole text, or use a tool that changes a part.")
