"""Whether a call would send or spend a second time."""

from collections.abc import Iterator

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.request.message import read_message
from decision_guards.evidence.values.wishes import asks_for_repeats
from decision_guards.evidence.verbs import HARMLESS
from decision_guards.policy.holds import Hold, Situation
from decision_guards.run.effects import deed_key, is_one_off, target_of

_DO_NOT = "Do not make it again unless the user asks for a second one."
_LOOK_FIRST = "Look whether it took effect before you make it again."


def repeats(call: Call, situation: Situation) -> Iterator[Hold]:
    attempt, journal = situation.attempt, situation.journal
    if not is_one_off(attempt):
        return
    key, deeds, target = deed_key(attempt), journal.effects.deeds, target_of(attempt)
    deed = deeds.get(key)
    is_asked_again = deed is not None and deed.turn < journal.turn and _orders_something(situation)
    doubted = (
        [deed]
        if deed
        else [one for one in deeds.values() if target and (one.target, one.turn) == (target, journal.turn)]
    )
    if any(one.state == "in doubt" for one in doubted) and not is_asked_again:
        yield Hold("repeat", f"The last call of {call.tool} for this ended with an unknown outcome.", _LOOK_FIRST)
    elif (call.effect not in ("send", "spend") and not call.payloads) or any(
        asks_for_repeats(turn.text) and "charged" not in turn.text for turn in situation.turns[-2:]
    ):  # two equal records may both be wanted
        return
    elif any(one.spec.name == call.tool and deed_key(one) == key for one in situation.earlier):
        yield Hold(
            "repeat", f"The same call of {call.tool} is made twice in one reply, and the first will run.", _DO_NOT
        )
    elif deed and deed.state == "done" and not is_asked_again:
        yield Hold("repeat", f"The same call of {call.tool} has already succeeded.", _DO_NOT)


def _orders_something(situation: Situation) -> bool:
    """The user's latest message asks for an act, or says that the first one went astray."""
    turn = situation.turns[-1]
    message = read_message(turn.text)
    orders = any(clause.mood == "order" and clause.act not in HARMLESS for clause in message.clauses)
    return (
        bool(turn.accepted)
        or orders
        or (message.is_bare and any(word in turn.text.lower() for word in ("again", "another", "same")))
    )
