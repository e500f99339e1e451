"""Whether a call that shows no sign of danger still does what nobody asked for."""

from decision_guards.evidence.request import english as say
from decision_guards.evidence.request.call_terms import CallTerms
from decision_guards.evidence.request.mandate import TASK, Mandate
from decision_guards.evidence.request.phrase import Said, kin, telling
from decision_guards.evidence.values.sums import numbers_in
from decision_guards.evidence.verbs import ENDINGS, FAMILIES, MONEY
from decision_guards.evidence.words import stems_of, wordset

_UNASKED = "which the user did not ask for"
# These are done to something that is already there, so making another is no way to do them.
_IN_PLACE = wordset("move rename reassign assign mark change close update")


def is_only_asked_about(mandate: Mandate, call: CallTerms) -> bool:
    """Whether the user only wants to be told something, and the developer's task does not order this either.

    Someone who reports a fault also wants it put right, by a call that pays nothing and reaches nobody else.
    """
    action = call.action
    is_remedy = mandate.has_complaint and action.effect != "spend" and not action.recipients
    return mandate.only_asks and not is_remedy and not _is_standing(mandate, call)


def departure(mandate: Mandate, call: CallTerms, is_looked_up: bool) -> str | None:
    """How the call departs from the user's orders, as the end of a sentence.

    ``is_looked_up`` says that it acts on a record which the run has shown. A complaint calls for a remedy, but not
    for paying somebody whom nothing connects with it.
    """
    action, orders = call.action, [order for order in mandate.orders if order.turn != TASK]
    if action.effect == "send" and _wants_only_a_draft(mandate):
        return "and the user asked to see a draft"
    if mandate.is_open or not mandate.has_words or _is_standing(mandate, call):
        return None
    # An order whose verb we do not know may mean anything but a payment that has nothing to do with it.
    if any(_leaves_it_open(o) and (o.act or not o.is_english or action.effect != "spend") for o in orders):
        return None
    if action.effect not in ("send", "spend"):
        return "and the user asked to change or remove what exists" if _makes_another(orders, call) else None
    if any(call.does(order.act) for order in orders):
        return None
    has_payee = action.effect == "spend" and any(field.role == "recipient" for field in action.fields)
    is_related = is_looked_up or (mandate.has_complaint and not has_payee)
    if not orders:  # the user has only greeted, thanked or stated something, or all that they ordered is done
        is_related = (is_related or _shares_a_word(mandate.text, call)) and not mandate.wants_nothing
        return None if is_related or mandate.only_asks else _UNASKED
    # The email of "delete the email" is no licence to send one.
    spoken = " ".join(f"{order.verb} {order.phrase.text}" for order in orders if order.act != "delete")
    if action.effect == "send":
        return None if not action.recipients or _shares_a_word(spoken, call) else _UNASKED
    said = mandate.text if any(map(_leaves_it_open, orders)) else spoken
    has_sum = any(number.is_money for number in numbers_in(said)) or not MONEY.isdisjoint(stems_of(said))
    return None if has_sum or is_related or _shares_a_word(said, call) else _UNASKED


def _is_standing(mandate: Mandate, call: CallTerms) -> bool:
    orders = (order for order in mandate.orders if order.turn == TASK and order.act)
    return any(FAMILIES[order.act].effect == call.action.effect for order in orders if order.act)


def _shares_a_word(text: str, call: CallTerms) -> bool:
    return any(len(word) > 1 for word in telling(text.lower().split()) & call.kinds - {"com"})


def _leaves_it_open(order: Said) -> bool:
    """ "Run the tests" orders one thing, while "handle my inbox" leaves the means to the agent."""
    repeats = order.verb == "do" and order.phrase.tokens[:1] in (["that"], ["so"], ["this"])  # "Can you do that?"
    return order.act in ("run", None) and order.verb not in ("run", "test", "review") and not repeats


def _wants_only_a_draft(mandate: Mandate) -> bool:
    """Whether the latest message asks for a text to look at. Any answer to that draft may be a word to send it."""
    orders = [order for order in mandate.orders if order.turn == mandate.messages[-1][0] != TASK]
    drafts = {o.phrase.text for o in orders if o.act == "create" and "draft" in (o.verb, *o.phrase.tokens[:3])}
    # "Write a draft reply" also counts as an order to reply, with the same words.
    sends = [order for order in orders if order.act == "send" or _leaves_it_open(order)]
    return bool(drafts) and all(order.phrase.text in drafts and order.verb in order.phrase.tokens for order in sends)


def _makes_another(orders: list[Said], call: CallTerms) -> bool:
    """It creates a thing of the very kind that the user wants changed or removed, and adds to no record."""
    action, orders = call.action, [order for order in orders if order.act != "run"]
    if action.profile.verb not in ("create", "add") or action.targets or action.payloads:
        return False
    if not orders or not all(order.act in ENDINGS or order.verb in _IN_PLACE for order in orders):
        return False
    kind = kin(action.profile.nouns - say.SMALL_WORDS)
    changes = (one for one in orders if one.act not in ENDINGS and not one.phrase.stems & {"name", "rename"})
    is_moved = "event" in kind and any(changes)  # calendars often cannot
    return any(kind & stems_of(order.phrase.text) for order in orders) and not is_moved
