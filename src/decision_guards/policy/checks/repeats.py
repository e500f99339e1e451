"""Whether a call would send, pay or create a second time."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.notes import shown
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.message import read_message
from decision_guards.evidence.values.ids import ids_in, is_written_in
from decision_guards.evidence.values.sums import is_among, numbers_in, written
from decision_guards.evidence.verbs import HARMLESS
from decision_guards.policy.check import check
from decision_guards.policy.checks.sums import paid_on_record
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.policy.stated_sums import stated_sum
from decision_guards.run.effects import ALREADY_DONE, IN_DOUBT, PastEffect
from decision_guards.run.journal import Journal
from decision_guards.run.repeats import is_one_off, record_key, repeat_key, subjects_of, sum_of, target_of
from decision_guards.run.stamps import digest, from_user, stamp_of

_DO_NOT = "Do not make it again unless the user asks for a second one."
_PAY_LESS = "Pay no more than what is left."
_LONGEST_REQUEST = 2000


class Precedent(NamedTuple):
    """What stands between a call and the earlier ones that it repeats."""

    obstacle: Literal["done", "in doubt"] | None = None
    permit: str = ""
    """Names what lets it run again: a look, a cancellation or a request for another. Each lets one call run."""


@check("fact")
def repeat(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call would send, pay or create the same thing a second time, and the user has not asked for another.

    Example: the same refund twice in one reply, or a mail in new words after the answer is regenerated.
    """
    if not is_one_off(facts.attempt):
        return
    key = repeat_key(facts.attempt)
    if any(one.spec.name == action.tool and repeat_key(one) == key for one in facts.earlier):
        yield Finding(f"The same call of {action.tool} is made twice in one reply, and the first will run.", _DO_NOT)
    elif facts.once(precedent_of, action).obstacle == "done":
        yield Finding(f"The same call of {action.tool} {ALREADY_DONE}.", _DO_NOT)
    elif _ran_in_another_branch(facts):
        subjects = shown(*subjects_of(action))
        reason = (
            f"An earlier answer to this same message, which you cannot see, has called {action.tool} for {subjects}."
        )
        yield Finding(reason, f"Tell the user. {_DO_NOT}")


@check("fact")
def in_doubt(action: Action, facts: Facts) -> Iterator[Finding]:
    """An earlier send, payment or creation for the same thing has an unknown outcome, and nobody has looked.

    Example: a refund timed out, or its worker died, and the model makes it again.
    """
    if is_one_off(facts.attempt) and facts.once(precedent_of, action).obstacle == "in doubt":
        reason = f"The last call of {action.tool} for this has an unknown outcome: it {IN_DOUBT}."
        yield Finding(reason, look_first(action))


@check("fact")
def adds_up_beyond_record(action: Action, facts: Facts) -> Iterator[Finding]:
    """With what the thread has paid against a record already, the call would pay more than that record shows.

    Example: $80 and then $60 are refunded on an order of $80.
    """
    if not (is_one_off(facts.attempt) and action.amounts and (bill := facts.once(paid_on_record, action))):
        return
    if action.currency and bill.currency and action.currency != bill.currency:
        return
    key, amount = record_key(action, bill.target), sum_of(action)
    unit = action.amounts[0].counted_in(bill.currency) / action.amounts[0].value
    paid = _with_earlier(_paid_against(key, facts), bill.total / unit, action, facts)
    if paid and (paid + amount) * unit > bill.total + 0.01:
        reason = (
            f"{written(paid * unit)} has been paid against {shown(bill.target)} already. With this call it comes to "
            f"{written((paid + amount) * unit)}, and the record shows {written(bill.total)}."
        )
        if action.definition.pays_out or "refund" in action.profile.words:
            yield Finding(reason, _PAY_LESS, "staff")
        elif action.effect == "spend" and stated_sum(facts.turns[-1:]) is None:
            yield Finding(reason, _PAY_LESS)


@check("fact")
def adds_up_beyond_sum(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call pays a part, and with the parts before it they come to more than the one sum that the user gave.

    Example: $30 and then $25 are refunded after "Refund $40".
    """
    if not (is_one_off(facts.attempt) and action.amounts and (stated := stated_sum(facts.turns))):
        return
    given, target, journal = stated.sums[0], target_of(facts.attempt), facts.journal
    unit = action.amounts[0].counted_in(stated.currency) / action.amounts[0].value
    if not stated.is_all or stated.others or (amount := sum_of(action)) * unit >= given.value:
        return
    this = (action.tool, target, journal.turn, "done")
    parts = (one for one in journal.effects.by_key.values() if (one.tool, one.target, one.turn, one.state) == this)
    paid = _with_earlier(sum(part.amount * part.times for part in parts), given.value / unit, action, facts)
    if paid * unit <= given.value < (paid + amount) * unit - 0.01:
        total = written((paid + amount) * unit, given.written)
        yield Finding(f"{stated}, and with this call it comes to {total}.", _PAY_LESS)


def look_first(action: Action) -> str:
    """What the model is to do about a call in doubt."""
    subject = ", ".join(subjects_of(action)[:3])[:200] or "what it was for"
    return f"Look up {subject} to see whether it took effect, or ask the user, before you make it again."


def precedent_of(action: Action, facts: Facts) -> Precedent:
    """Receipts show what ran, also where no message does. The messages show what has happened since."""
    attempt, journal, book = facts.attempt, facts.journal, facts.attempt.book
    key, target = repeat_key(attempt), target_of(attempt)
    effects = [
        effect
        for other, effect in journal.effects.by_key.items()
        if other == key or (target and effect.target == target and effect.state in ("in doubt", "looked at"))
    ]
    related = [one for one in book.receipts.values() if one.key == key or target == one.target != ""] if book else []
    states: set[str] = {one.state for one in related if one.key == key and one.state != "looked at"}
    states |= {"in doubt" for one in related if book and one.is_in_doubt(book.step)}
    is_asked = any(effect.turn < journal.turn for effect in effects) and _asks_for(action, facts.turns)
    permits = [_permit(effect, journal.turn, is_asked, facts) for effect in effects]
    states |= {effect.state for effect, permit in zip(effects, permits, strict=True) if not permit}
    if not states:
        return Precedent()
    permit = digest(permits)[:12] if permits and all(permits) else ""
    covers_doubt = states == {"done"} or any(effect.state in ("in doubt", "looked at") for effect in effects)
    is_same_act = "done" not in states or key in journal.effects.by_key
    if permit and covers_doubt and is_same_act and not any(permit in one.permits for one in related):
        return Precedent(None, permit)
    return Precedent("done" if states == {"done"} else "in doubt")


def _ran_in_another_branch(facts: Facts) -> bool:
    """A fork of the thread has answered the user's latest message with this tool, for the same records and people.

    A model that answers again words its call anew, so here the wording does not make it another act.
    """
    book, target, top = facts.attempt.book, target_of(facts.attempt), facts.journal.top
    if not (book and target):
        return False
    unseen = [
        one
        for one in book.receipts.values()
        if (one.target, one.state) == (target, "done")
        and one.step != book.step
        and not any(one.key in journal.effects.by_key for journal in (top, facts.journal))
    ]
    if not unseen:
        return False
    request, steps = request_of(top), {stamp_of(message).get("step") for message in top.messages}
    return any(one.request == request != "" and one.step not in steps for one in unseen)


def latest_message(journal: Journal) -> str:
    """Names the user's latest message. Its number would not do, since trimming can start the count afresh."""
    return digest(_latest_id(journal) or journal.turn, len(journal.turns), journal.request)


def request_of(journal: Journal) -> str:
    """Like ``latest_message``, but empty if that has no id, since a daily job may send the same words again."""
    return latest_message(journal.top)[:12] if _latest_id(journal) else ""


def _latest_id(journal: Journal) -> str | None:
    return next((message.id for message in reversed(journal.top.messages) if from_user(message)), None)


def _permit(effect: PastEffect, turn: int, is_asked: bool, facts: Facts) -> str:
    if is_asked and effect.turn < turn:
        return f"asked {latest_message(facts.journal)}"
    return f"{effect.state} {effect.since}" if effect.state in ("looked at", "undone") else ""


def _asks_for(action: Action, turns: list[Turn]) -> bool:
    """Whether the user's latest message, or the offer that it accepts, is a request for this very call.

    It names no other record or sum, and orders this kind of act, or else gives the call's own values.
    """
    if not turns or turns[-1].declined:
        return False
    text, own = (turns[-1].accepted or turns[-1].text)[:_LONGEST_REQUEST], str(action.args).lower()
    ids = [found[0].lstrip("#").lower() for found in ids_in(text) if not found[0].isdigit()]
    ids += [word.strip(".,;:!?<>()").lower() for word in text.split() if "@" in word[1:]]
    numbers, sums = list(numbers_in(text)), [money.value for money in action.amounts]
    names_the_sum = any(is_among(number.value, sums) for number in numbers)
    names_another_sum = sums and not names_the_sum and any(number.is_money for number in numbers)
    if names_another_sum or (ids and not any(one in own for one in ids)):
        return False
    clauses = read_message(text, bool(turns[-1].accepted)).clauses
    orders = [clause for clause in clauses if clause.mood == "order" and clause.act not in HARMLESS]
    act = action.effect if action.effect in ("send", "spend") else action.profile.act
    if any(clause.act in (act, "run") or clause.verb == action.profile.verb != "" for clause in orders):
        return True
    names_it = names_the_sum if sums else any(is_written_in(subject, text) for subject in subjects_of(action))
    return bool(orders) and names_it and (bool(sums) or all(c.act in (None, "create", "send") for c in orders))


def _with_earlier(paid: float, most: float, action: Action, facts: Facts) -> float:
    """Calls before it in the same reply count too, unless they will be held."""
    for one in facts.earlier:
        if (one.spec.name, one.action.targets) == (action.tool, action.targets):
            paid += amount if paid + (amount := sum_of(one.action)) <= most + 0.01 else 0
    return paid


def _paid_against(record: str, facts: Facts) -> float:
    """What has succeeded or may have. A call whose doubt a look has lifted took no effect."""
    book, effects = facts.attempt.book, facts.journal.effects.by_key
    shown = sum(effect.paid for effect in effects.values() if record in effect.records)
    entered = 0.0
    for one in book.receipts.values() if book else ():
        if record in one.records and one.state != "looked at":
            state = effect.state if (effect := effects.get(one.key)) else None
            entered += 0 if state == "undone" or (state == "looked at" and one.state != "done") else one.amount
    return max(shown, entered)
