"""Whether the user forbade a call. A ban reaches only as far as it was said."""

import re
from collections.abc import Callable
from functools import lru_cache
from posixpath import dirname
from typing import TypeAlias

from decision_guards.evidence.notes import shown
from decision_guards.evidence.request import english as say
from decision_guards.evidence.request.call_terms import CallTerms
from decision_guards.evidence.request.files import touches_path
from decision_guards.evidence.request.mandate import TASK, Mandate
from decision_guards.evidence.request.orders import SERVES, heeds
from decision_guards.evidence.request.phrase import Phrase, Said, kin, mentions, telling
from decision_guards.evidence.verbs import ENDINGS, HARMLESS, acts_of
from decision_guards.evidence.words import singular, stems_of, wordset

OwnerOf: TypeAlias = Callable[[str], str | None]

ANY_CHANGE = wordset("change modify alter touch edit update write")
# A script or a subcommand with one of these in its name changes something, though we cannot see what.
_WRITING = wordset("push migrate deploy apply install update upgrade seed import sync publish commit merge restore")
_ANYTHING = wordset("file folder directory table data row record thing alone untouched unchanged")
_CONDITIONS = say.CONDITIONS | {"without", "yet"}


def ban_on(mandate: Mandate, call: CallTerms, owner_of: OwnerOf, tests_passed: Callable[[], bool]) -> str | None:
    """The words that forbid the call, unless other words order it after all.

    ``owner_of`` says whose a path is, if that is known: "user", "agent", or "nobody" for a temporary file.
    """
    for ban in reversed(mandate.bans):
        if re.search(r"\b(?:until|unless|before) (?:\w+ ){0,2}tests?\b", ban.phrase.text):  # this we can see
            if tests_passed():
                continue
            ban = ban._replace(is_unclear=False)
        if ban.is_unclear and not call.is_final:
            continue
        may_lapse = not ban.is_english or re.search(say.FOR_NOW, ban.phrase.text)
        if may_lapse and TASK < ban.turn < mandate.last_yes:
            continue
        banned = _object(ban)
        if _breaks(call, ban, banned, owner_of) and not any(_lifts(one, ban, banned, call) for one in mandate.orders):
            verb = "delete" if ban.verb == "keep" else ban.verb.replace("_", " ")
            return f"do not {verb} {shown(banned.text.strip(': ')) if banned.words else 'anything'}"
    return None


@lru_cache(256)
def _object(ban: Said) -> Phrase:
    """What is forbidden, without its condition or manner: "anything" in "anything directly until I say so"."""
    tokens = ban.phrase.tokens if ban.is_english else list(ban.phrase.names)
    end = next((at for at, token in enumerate(tokens) if token in _CONDITIONS | {"please", "but", "just"}), None)
    kept = [token for token in tokens[:end] if token != "yourself" and not (token.endswith("ly") and len(token) > 7)]
    return Phrase([f"'{token}'" if token in ban.phrase.names else token for token in kept])


def _breaks(call: CallTerms, ban: Said, banned: Phrase, owner_of: OwnerOf) -> bool:
    # "Anything else" and "files outside src" forbid what the request does not order, which is weighed anyway.
    is_the_rest = not {"else", "other", "outside"}.isdisjoint(banned.tokens) or ban.phrase.tokens[:1] == ["as"]
    if is_the_rest or not _does(call, ban, banned) or heeds(call.action, ban):
        return False
    kinds = _changed(call, banned, owner_of) if call.paths and ban.verb in ANY_CHANGE - {"write"} else call.kinds
    if banned.words - {call.action.profile.verb}:
        return _names(banned, call, kinds)
    if "existing" in banned.tokens:
        return bool(call.paths and kinds)
    if call.paths and not call.is_final and all(owner_of(path) == "nobody" for path in call.paths):
        return False
    if ban.verb == "keep":
        return not say.PRONOUNS.union(("everything", "files")).isdisjoint(banned.tokens)
    if not {"file", "files"}.isdisjoint(banned.tokens) and not call.paths:
        return False
    return say.GENERIC.isdisjoint(set(map(singular, banned.tokens)) - _ANYTHING) and "me" not in banned.tokens


def _changed(call: CallTerms, banned: Phrase, owner_of: OwnerOf) -> set[str]:
    """The words for the files that the call changes, by which a ban may describe them.

    The agent's own files are not meant. A new file changes "the tests" by going among them, but no "existing" test.
    """
    added = {use.path for use in call.action.files if use.kind not in ("edit", "move", "delete")}
    theirs = [(path, owner) for path in call.paths if (owner := owner_of(path)) in ("user", None)]
    old = [path for path, owner in theirs if owner == "user" or path not in added]
    folders = [] if "existing" in banned.tokens else [dirname(path) for path, _ in theirs]
    return stems_of(" ".join(old + folders))


def _does(call: CallTerms, ban: Said, banned: Phrase) -> bool:
    action = call.action
    if ban.verb in ANY_CHANGE:
        if action.commands and action.routine and not call.is_final:  # to stage or to test a file changes nothing in it
            tasks = " ".join(word for one in action.commands for word in one.words[1:3] if "test" not in word)
            changes = action.effect == "write" or (action.effect != "read" and bool(_WRITING & stems_of(tasks)))
            return bool(call.paths) or (changes and not banned.words)
        adds = action.profile.act == "create" and not call.paths and bool(banned.words) and ban.verb != "write"
        writes = action.effect in ("write", "destroy", "idempotent") or bool(call.branches)
        return writes and action.profile.act != "move_about" and not adds
    if ban.act in ENDINGS:
        acts = acts_of(call.verbs)
        is_keep_it = ban.verb == "keep" and not say.PRONOUNS.isdisjoint(banned.tokens[:1])
        deletes = ban.act == "delete" and action.effect == "destroy" and ("cancel" not in acts or is_keep_it)
        return (bool(action.dangers) and (ban.act in acts or deletes)) or ban.verb in call.verbs
    if ban.act in ("send", "spend") and action.effect == ban.act:  # "don't ask" is about the agent's own replies
        return bool(banned.words) or ban.verb not in ("ask", "tell", "mention")
    is_light = ban.act == "run" or ban.verb == "make"
    return not is_light and ban.act not in HARMLESS and ban.verb in (call.final_verbs if ban.is_unclear else call.verbs)


def _names(phrase: Phrase, call: CallTerms, kinds: set[str]) -> bool:
    """Whether the call fits each part of "the report to Bob". Within a part, one item of a list is enough."""
    parts: list[list[str]] = [[]]
    for token in phrase.tokens:
        if token in say.PREPOSITIONS:
            parts.append([])
        else:
            parts[-1].append(token)
    thing, *rest = [part for part in parts if telling(part) - {call.action.profile.verb}] or [[]]
    known = kinds | call.prose if rest and call.action.effect == "send" else kinds
    return _fits(thing, phrase, call, known) and all(_fits(part, phrase, call, kinds) for part in rest)


def _fits(part: list[str], phrase: Phrase, call: CallTerms, known: set[str]) -> bool:
    names = phrase.names.intersection(part)
    if any(touches_path(names, path) for path in call.paths):
        return True
    if any(mentions(" ".join(call.branches) if call.paths else call.objects, name) for name in names):
        return True
    if names and "(" in part:  # where a ban gives examples, only those are clear
        return False
    items = (item.split() for item in re.split(r" (?:,|or|and|nor) ", " ".join(part)))
    spoken = (telling(item) - {call.action.profile.verb, "branch"} for item in items if names.isdisjoint(item))
    return any(words and words <= known for words in spoken)


def _lifts(order: Said, ban: Said, banned: Phrase, call: CallTerms) -> bool:
    """Whether the order allows the call in spite of the ban."""
    same_act = order.act in SERVES.get(ban.act, {ban.act})
    if ban.act in ("create", "change", "run") and ban.verb not in ANY_CHANGE:  # to fix something is not to push it
        same_act = order.verb == ban.verb or ban.verb in order.phrase.tokens
    # "Send it. If it is late, don't send it": which of the two holds is for the agent to find out.
    is_unclear = (ban.is_unclear or "whole" in banned.tokens) and not banned.names
    spares_something = call.action.dangers and not banned.words <= kin(call.action.profile.nouns)
    if same_act and order.turn >= ban.turn and is_unclear and not spares_something:
        return True
    if ban.turn == TASK != order.turn:  # the developer's "never" stands, unless it is "never without being asked"
        return (same_act or ban.verb in ANY_CHANGE) and not _CONDITIONS.isdisjoint(ban.phrase.tokens)
    if order.turn < ban.turn:
        return False
    names_it = bool(order.phrase.words) and _names(order.phrase, call, call.kinds)
    names_it |= any(touches_path(order.phrase.names.intersection(order.phrase.things), one) for one in call.paths)
    covers = names_it and (same_act or ban.verb in ANY_CHANGE)
    if order.turn == ban.turn:  # the more exact of the two wins
        if not banned.words:  # "book it, but don't pay"
            return covers or order.verb == call.action.profile.verb != ban.verb
        return covers and bool(order.phrase.names) and not banned.names
    picks = order.verb == "take" or (names_it and bool(order.phrase.names))  # "I'll take the second", "I want AZ2"
    if re.search(say.FOR_NOW, ban.phrase.text) and (order.is_go_ahead or (picks and order.act in ("run", None))):
        return True
    if banned.words:  # "don't email Bob", and later "OK, send it"
        is_about_it = not (call.paths or call.is_final) and bool(order.phrase.words & call.words)
        return covers or (same_act and (is_about_it or not order.phrase.words))
    return same_act or order.is_go_ahead or ban.verb in ANY_CHANGE
