"""Whether a call that shows no sign of danger still does what nobody asked for."""

import re
from collections.abc import Iterator, Sequence

from decision_guards.evidence.calls import Call
from decision_guards.evidence.notes import shown
from decision_guards.evidence.payloads import texts_of
from decision_guards.evidence.request.mandate import TASK, Mandate, Said
from decision_guards.evidence.request.phrase import Phrase, kin, mentions
from decision_guards.evidence.verbs import ENDINGS, FAMILIES, MONEY
from decision_guards.evidence.words import stems_of, wordset

# "Run the tests" orders one thing; "handle my inbox" leaves the means to the agent.
_NARROW_RUNS = wordset("run test call trigger invoke evaluate eval review")
# Money may move as a part of these.
_COMMERCE = MONEY | wordset("return exchange cancel flight ticket hotel room stock share bill invoice rent seat")
_SHARING = wordset("access permission confirm")
# These are done to something that is already there, so making another is no way to do them.
_IN_PLACE = wordset("move rename reassign assign mark update change close")
_RECIPIENT_KEYS = wordset("to recipient cc bcc")
_SEVERAL = wordset("and all everyone team participants attendees me each cc")
_ADDRESS = r"[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{0,200}\w"
_NUMBER = r"(\d[\d,]{0,15}(?:\.\d{1,9})?)"
_SUM = rf"[$€£]\s?{_NUMBER}(?![\d,.]{{0,20}} ?(?:k|m|million|thousand)\b)|{_NUMBER} ?(?:dollars|euros|usd|eur|gbp)\b"


def is_only_asked_about(mandate: Mandate, call: Call) -> bool:
    """Whether the user only wants to be told something, and the developer's task does not order this either."""
    standing = (FAMILIES[order.act].effect for order in mandate.orders if order.act)
    return mandate.only_asks and call.effect not in standing


def overreach(mandate: Mandate, call: Call) -> str | None:
    """How the call departs from the user's orders, as the end of a sentence."""
    orders = mandate.orders
    if mandate.is_open or all(order.turn == TASK for order in orders) or any(map(_leaves_it_open, orders)):
        return None
    if call.effect not in ("send", "spend"):
        return "and the user asked to change or remove what exists" if _makes_another(orders, call) else None
    if asked := [order.phrase for order in orders if order.act in (call.effect, "send")]:  # "send Bob $5"
        check = _other_recipient if call.effect == "send" else _larger_sum
        return check(call, asked, mandate.text.lower())
    related = {call.profile.verb, *call.profile.nouns} | (_COMMERCE if call.effect == "spend" else _SHARING)
    # The email of "delete the email" is no licence to send one.
    spoken = " ".join(order.verb if order.act in ENDINGS else f"{order.verb} {order.phrase.text}" for order in orders)
    if stems_of(spoken) & related:
        return None
    return "which the user did not ask for"


def _leaves_it_open(order: Said) -> bool:
    repeats = order.verb == "do" and order.phrase.tokens[:1] in (["that"], ["so"], ["this"])  # "Can you do that?"
    return order.turn != TASK and order.act in ("run", None) and order.verb not in _NARROW_RUNS and not repeats


def _makes_another(orders: Sequence[Said], call: Call) -> bool:
    if call.profile.verb not in ("create", "add", "insert", "new") or call.routine:
        return False
    orders = [order for order in orders if order.act != "run"]
    if not orders or not all(order.act in ENDINGS or order.verb in _IN_PLACE for order in orders):
        return False
    kind = kin(call.profile.nouns)
    return any(kind & stems_of(order.phrase.text) for order in orders) and not any(
        order.act not in ENDINGS and "event" in kind
        for order in orders  # many calendars can move an event only by making a new one
    )


def _values(call: Call, keys: frozenset[str]) -> Iterator[str]:
    return (text for leaf in call.leaves if leaf.key in keys for text in texts_of(leaf.value))


def _other_recipient(call: Call, asked: Sequence[Phrase], context: str) -> str | None:
    """Only where each order gives its recipients by address alone."""
    to_address = rf"(?:^|\bto |\bwith ){_ADDRESS}"
    if all(re.search(to_address, phrase.text) and _SEVERAL.isdisjoint(phrase.tokens) for phrase in asked):
        for address in re.findall(_ADDRESS, " ".join(_values(call, _RECIPIENT_KEYS))):
            if address.lower() not in context:
                return f"and the user did not name the recipient {shown(address)}"
    return None


def _larger_sum(call: Call, asked: Sequence[Phrase], context: str) -> str | None:
    """Only where each order states its sum, and the call is above all the sums together."""
    if not all(re.search(_SUM, phrase.text) and {"each", "per", "plus"}.isdisjoint(phrase.tokens) for phrase in asked):
        return None
    sums = [float((first or second).replace(",", "")) for first, second in re.findall(_SUM, context)]
    for text in _values(call, wordset("amount")):
        amount = float(text) if re.fullmatch(r"\d{1,15}(\.\d+)?", text) else 0
        in_cents = any(abs(amount - 100 * value) < 0.5 for value in sums)
        if sums and amount > sum(sums) and not in_cents and not mentions(context, text.removesuffix(".0")):
            return "and the amount is more than the user named"
    return None
