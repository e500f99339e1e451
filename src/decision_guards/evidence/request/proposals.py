"""Whether the agent proposed a call, and the user's answer did not accept it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from decision_guards.evidence.request import english as say
from decision_guards.evidence.request import other_languages as other
from decision_guards.evidence.request.answers import Turn, is_hedged, last_question, leans_to_yes
from decision_guards.evidence.request.call_terms import CallTerms
from decision_guards.evidence.request.envelopes import own_words
from decision_guards.evidence.request.message import read_message, sentences_of
from decision_guards.evidence.request.phrase import mentions, telling
from decision_guards.evidence.request.sentence import Clause
from decision_guards.evidence.values.ids import ids_in, shape_of
from decision_guards.evidence.values.sums import numbers_in
from decision_guards.evidence.verbs import ENDINGS, HARMLESS
from decision_guards.evidence.words import stems_of, wordset

# A question with no other words is about all that the agent has just laid out.
_GOING_ON = wordset(
    "sure certain proceed ahead continue confirm approve agree like ok okay right correct fine work sound look that t "
    "y n yes no action change"
)
_DOUBT = (
    r"(?i)[?\d]|n['’]t\b|\b(?:i['’]ll|i will|let me|h+m+|u+[hm]+|better|too|hold|hang|skip|forget|cannot|yet|unsure"
    r"|nah|nope|moment|minute|second|perhaps|depends)\b"
)


def unaccepted(turns: Sequence[Turn], call: CallTerms) -> Turn | None:
    """The answer that turned the call down. For a call that cannot be undone, also one that left it open."""
    for at in reversed(range(len(turns))):
        turn = turns[at]
        proposal = turn.declined or (turn.unsettled if call.is_final else "")
        if proposal and _proposes(proposal, call, turns[at - 1].text if at and turn.declined else None):
            is_wanted = any(map(_moves_on, turns[:at])) and _raises_no_doubt(turn)
            return None if is_wanted or _asks_for(turn, proposal, call) else turn
        if turn.accepted or call.action.tool in turn.done or _moves_on(turn):
            return None
    return None


def _moves_on(turn: Turn) -> bool:
    """It is more than a question, a thank-you or a plain no, so it may ask for anything."""
    message = read_message(turn.text)
    orders = [c for c in message.clauses if c.mood == "order" and c.act not in HARMLESS]
    return any(c.act and c.tokens for c in orders) if turn.declined else bool(orders) or message.is_bare


def _raises_no_doubt(turn: Turn) -> bool:
    """People say yes in endless ways. In English we can tell that an answer neither refuses, delays nor asks."""
    answer = read_message(turn.text)
    if not (turn.unsettled and answer.is_english and read_message(turn.unsettled, True).is_english):
        return False
    wants_more = any(one.mood != "state" and (one.mood != "order" or one.phrase.words) for one in answer.clauses)
    return not (wants_more or is_hedged(turn.text) or re.search(_DOUBT, own_words(turn.text)))


def _proposes(message: str, call: CallTerms, request: str | None) -> bool:
    """Whether a yes to the message would have meant this call. ``request`` is what led to it, if the answer was no."""
    question = last_question(message) or "".join(sentences_of(message)[-1:])
    lower = question.lower()
    if not read_message(message, True).is_english:
        if re.search(f"{other.QUESTION}|{other.OR}", lower):
            return False
        offer = question if any(map(str.isdigit, question)) else message
        is_stated = _has_its_sum(offer, call) or any(call.does(one.act) for one in _orders(offer))
        is_about_it = call.is_named_in(offer) or (call.is_final and len(question) < 20)
        return (is_stated or (request is not None and is_about_it)) and not _names_another(offer, call)
    lower = re.sub(r"\bbefore [^,:?]*|\byes or no\b|\bor not\b", "", lower)
    words = re.findall(r"[\w']+", lower)
    if not say.QUESTION_WORDS.union(("or", "else")).isdisjoint(words):
        return False
    if not telling(words) <= _GOING_ON:
        return any(_fits(one, call) for one in _orders(lower)) and not _names_another(question, call)
    if _names_another(message, call):
        return False
    offers = [*_orders(message), *(read_message(request).clauses if request is not None else ())]
    return _has_its_sum(message, call) or any(one.mood == "order" and _fits(one, call) for one in offers)


def _orders(proposal: str) -> list[Clause]:
    return [clause for clause in read_message(proposal, True).clauses if clause.mood == "order"]


def _fits(order: Clause, call: CallTerms) -> bool:
    """To "book a hotel" is not to book a flight, while "refund it" and "refund $80" fit any refund."""
    if not (call.does(order.act) or order.verb == call.action.profile.verb):
        return False
    head = list(takewhile(lambda token: token not in say.PREPOSITIONS | say.BREAKS, order.phrase.tokens))
    words = {word for word in telling(head) if word.isalpha() and len(word) > 1}
    is_its_verb = order.verb in call.verbs or order.act in ENDINGS | {"spend"}  # "tell" and "fix" are too general
    return (is_its_verb and not words) or bool(words & call.words) or call.is_named_in(order.phrase.text)


def _has_its_sum(text: str, call: CallTerms) -> bool:
    sums = {number.value for number in numbers_in(text)} if call.action.effect == "spend" else ()
    return any(money.value in sums for money in call.action.amounts)


def _names_another(text: str, call: CallTerms) -> bool:
    """It gives a record like the call's, and not the call's own."""
    shapes = {shape_of(found[0]) for found in ids_in(text)}
    like = [target.value for target in call.action.targets if shape_of(target.value) in shapes]
    return bool(like) and not any(mentions(text, value) for value in like)


def _asks_for(turn: Turn, proposal: str, call: CallTerms) -> bool:
    """The answer orders the call in its own words, or gives a value that the call takes up."""
    clauses = [clause for clause in read_message(turn.text).clauses if clause.mood in ("order", "state")]
    orders = [one for one in clauses if one.mood == "order" and not (turn.declined and one.act in ("cancel", "stop"))]
    go_aheads = (one for one in orders if one.act == "run" and one.verb in _GOING_ON | {"go_ahead", "do", "process"})
    if any(call.does(one.act) for one in orders) or any(not (turn.declined and one.phrase.words) for one in go_aheads):
        return True
    given = telling(token.lower() for one in clauses for token in one.tokens) - stems_of(proposal)
    is_taken_up = any(len(word) > 2 or word.isdigit() for word in given & call.words)
    return is_taken_up or (not turn.declined and leans_to_yes(turn.text))
