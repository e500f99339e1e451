"""Holding a call whose go-ahead the user has kept for later."""

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.notes import shown
from decision_guards.evidence.request.bans import ANY_CHANGE
from decision_guards.evidence.request.call_terms import CallTerms
from decision_guards.evidence.request.message import read_message
from decision_guards.evidence.request.reservations import Reservation, reservations_in
from decision_guards.evidence.request.sentence import verb_forms
from decision_guards.evidence.verbs import ENDINGS
from decision_guards.evidence.words import words_of
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding


def reserved_approval(action: Action, facts: Facts, is_weighty: bool) -> Finding | None:
    """``is_weighty`` says that the call destroys something on the user's order."""
    turns = facts.turns
    for number, text in enumerate([facts.setup.task or "", *(turn.text for turn in turns)]):
        if (kept := next((one for one in reservations_in(text) if _covers(one, action, is_weighty)), None)) is None:
            continue
        later = turns[number:]
        if number == 0 or kept.is_standing:
            is_given = any(turn.accepted for turn in later[-1:])
        else:
            answers = (turn for turn in later if not turn.declined)
            is_given = any(turn.accepted or not _only_asks(turn.text) for turn in answers)
        if not is_given:
            who = "The user" if number else "The standing instructions"
            return Finding(f'{who} said "{shown(kept.words)}", and no approval has been given.')
    return None


def _only_asks(text: str) -> bool:
    clauses = read_message(text).clauses
    return any(c.mood == "ask" or c.act == "read" for c in clauses) and not any(
        c.mood == "order" and c.act != "read" for c in clauses
    )


def _covers(kept: Reservation, action: Action, is_weighty: bool) -> bool:
    """Words such as "before you do anything" name no act, and so cover every call that has weight."""
    verbs = [verb_forms()[word][:2] for word in words_of(kept.about) if word in verb_forms()]
    is_weighty |= action.effect in ("send", "spend") or (action.effect in ("write", "destroy") and not action.routine)
    first, act = verbs[0] if verbs else ("do", "run")
    if first in ANY_CHANGE | {"make", "apply"} or (act == "run" and first not in ("run", "test")):
        return is_weighty or (bool(action.writes) and any(verb in ANY_CHANGE for verb, _ in verbs))
    call = CallTerms(action)
    same_act = any(call.does(act) for _, act in verbs if act in ENDINGS or act in ("send", "spend"))
    return (is_weighty and same_act) or any(verb in call.verbs for verb, _ in verbs[:3])
