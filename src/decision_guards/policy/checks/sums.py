"""Checks on whether a call moves the sum that was meant, in its currency, for the quantity that was meant."""

from collections.abc import Iterator
from typing import NamedTuple

from decision_guards.evidence.actions.action import Action, Money
from decision_guards.evidence.notes import shown
from decision_guards.evidence.values.currencies import may_mean, minor_units_in
from decision_guards.evidence.values.fields import noun_of
from decision_guards.evidence.values.sums import amount_of, follows_from, is_among, numbers_in, written
from decision_guards.policy.check import check
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import LOOK_IT_UP, Finding
from decision_guards.policy.stated_sums import StatedSum, stated_sum

_PEOPLE = frozenset({"user", "customer", "account", "member", "client"})
_FAR_MORE = 3


class Paid(NamedTuple):
    """What a look-up showed to have been paid on the record that a call is for."""

    total: float
    """In whole units."""
    currency: str | None
    target: str


@check("fact")
def other_sum(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call is for another sum than the user gave or accepted. With no amount, a refund is for the whole payment.

    Example: $400 after a yes to $40.
    """
    if action.routine or not ((amounts := action.amounts) or _is_for_all(action)):
        return
    if (stated := facts.once(_stated, action)) is None:
        return
    paid, sign = facts.once(paid_on_record, action), stated.sums[0].currency
    currency = stated.currency or (paid.currency if paid else None)
    looked_up = _looked_up(action, facts, currency)
    quantities = [amount_of(field.value) or 0 for field in action.fields if field.role == "count"]
    if not amounts:
        if not (paid and stated.allows(paid.total, [])):
            whole = f", {written(paid.total, sign)}" if paid else ""
            reason = f"{stated}, and with no amount this call is for the whole payment{whole}."
            yield Finding(reason, cure="Give the amount.")
        return
    figures = [(money, money.counted_in(currency)) for money in amounts]
    wrong = [pair for pair in figures if not stated.allows(pair[1], looked_up, quantities)]
    if len(figures) > 1 and stated.allows(sum(value for _, value in figures), looked_up, quantities):
        return
    if amounts[0].is_guess:  # one of these numbers is the sum, and the others may be anything that the user said
        is_pure_guess = len(figures) > 1 or action.effect != "spend"
        wrong = [] if len(wrong) < len(figures) else wrong
        wrong = [pair for pair in wrong if not (is_pure_guess and _is_accounted_for(pair[0], stated, facts))][:1]
    for money, value in wrong:
        if not money.is_part or (len(figures) == 1 and action.effect == "spend" and value > stated.sums[0].value):
            yield Finding(f"{stated}, and this call is for {written(value, sign)}.")


@check("fact")
def beyond_record(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call is for more than the looked-up record shows. If it pays out, staff decide, whatever the customer says.

    Example: a refund of $800 on an order of $80.
    """
    amounts = [] if action.routine else [money for money in action.amounts if not money.is_part]
    if not amounts or (paid := facts.once(paid_on_record, action)) is None:
        return
    stated = facts.once(_stated, action)
    currency = paid.currency or (stated.currency if stated else None)
    amount = (min if amounts[0].is_guess else max)(money.counted_in(currency) for money in amounts)
    if amount <= paid.total + 0.01 or (action.currency and paid.currency and action.currency != paid.currency):
        return
    reason = f"The record of {shown(paid.target)} shows {written(paid.total)}, and this call is for {written(amount)}."
    if action.definition.pays_out or "refund" in action.profile.words:
        yield Finding(reason, approver="staff")
    elif action.effect == "spend" and stated is None and not _has_turned_up(amount, action, facts):
        yield Finding(reason)


@check("fact")
def other_currency(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call is in another currency than the user's sum, or than the record that it pays back.

    Example: `currency="GBP"` after a yes to $49.90.
    """
    if action.routine or not action.amounts or not (currency := action.amounts[0].currency):
        return
    stated, paid = facts.once(_stated, action), facts.once(paid_on_record, action)
    signs = [number.currency for number in stated.sums if number.currency] if stated else []
    is_named = any(currency in f"{turn.text} {turn.accepted}" for turn in facts.turns[-3:])
    if stated and signs and not is_named and not any(may_mean(sign, currency) for sign in signs):
        if is_among(action.amounts[0].value, [number.value for number in stated.sums]):  # so it was not converted
            yield Finding(f"{stated}, and this call is in {currency}.")
    elif paid and paid.currency not in (None, currency) and action.definition.pays_out and not is_named:
        yield Finding(f"The record of {shown(paid.target)} is in {paid.currency}, and this call is in {currency}.")


@check("fact")
def unknown_sum(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call pays a sum in a run that has shown no number at all.

    Example: a refund of $75 after only "Refund me".
    """
    if action.effect != "spend" or facts.journal.calls or not facts.turns or facts.journal.values.latest_sums:
        return
    for money in (one for one in action.amounts[:1] if not one.is_guess and one.value > 1):
        said, figure = facts.mandate.text, f"{money.value:.0f}"
        is_told = any(numbers_in(said)) or figure in f"{said} {facts.spec.description} {facts.spec.schema}"
        if not is_told and facts.mandate.is_english and facts.journal.never_showed(figure):
            reason = f"Nobody gave the sum {written(money.value)}, and no tool returned it."
            yield Finding(reason, cure=LOOK_IT_UP)


@check("fact")
def other_quantity(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call orders more than the user asked for.

    Example: `quantity=200` after "Order 2".
    """
    if action.routine or not facts.turns or (action.effect != "spend" and action.profile.act != "create"):
        return
    whole = [field for field in action.fields if type(field.value) is int and field.role in ("count", None)]
    named = [field for field in whole if field.role == "count"]
    unnamed = whole if len(whole) == 1 and action.effect == "spend" and not facts.once(_stated, action) else []
    if not (fields := named or unnamed):
        return
    numbers = [one for turn in facts.turns[-6:] for one in numbers_in(f"{turn.text}\n{turn.accepted}")]
    counts = [number.value for number in numbers if not (number.is_money or number.is_percent)]
    if not counts or len(counts) < len(numbers):  # a budget may be what the quantity was worked out from
        return
    for field in fields:
        is_worked_out = follows_from(field.value, counts, counts, ()) or facts.journal.values.has_seen(str(field.value))
        if field.value >= max(counts) * (_FAR_MORE if facts.journal.calls else 1) and not is_worked_out:
            said = " and ".join(dict.fromkeys(map(written, counts[-3:])))
            yield Finding(f"The user said {said}, and this call has {field.value:,} for `{shown(field.name)}`.")


def paid_on_record(action: Action, facts: Facts) -> Paid | None:
    """The largest bill among the records that the call names. What a customer's own record lists is no bill."""
    found = []
    for target in (one for one in action.targets if noun_of(one.argument) not in _PEOPLE):
        if bill := facts.journal.values.bill_of(target.value):
            stated = facts.once(_stated, action)
            is_as_said = stated is not None and is_among(bill.total, [number.value for number in stated.sums])
            is_minor = bill.unit == "minor" or (bill.unit == "either" and _counts_minor(action) and not is_as_said)
            currency = bill.currency or action.currency or (stated.currency if stated else None)
            found.append(Paid(bill.total / (minor_units_in(currency) if is_minor else 1), bill.currency, target.value))
    return max(found, key=lambda paid: paid.total, default=None)


def _stated(action: Action, facts: Facts) -> StatedSum | None:
    return stated_sum(facts.turns)


def _is_for_all(action: Action) -> bool:
    tool = action.definition
    takes_a_sum = tool.amount_argument is not None or bool(tool.plain_numbers)
    return action.effect == "spend" and tool.pays_out and takes_a_sum and not action.payloads


def _counts_minor(action: Action) -> bool:
    tool = action.definition
    return tool.counts_minor_units(action.amounts[0].argument if action.amounts else tool.amount_argument or "")


def _looked_up(action: Action, facts: Facts, currency: str | None) -> list[list[float]]:
    """The sums of the call's own records and of the latest results. Beside a tool that counts cents, they may too."""
    values = facts.journal.values
    records = [*filter(None, (values.prices_of(target.value) for target in action.targets)), *values.latest_sums]
    scales = (1, minor_units_in(currency)) if _counts_minor(action) else (1,)
    return [[value / scale for value in record.values] for record in records for scale in scales]


def _has_turned_up(amount: float, action: Action, facts: Facts) -> bool:
    said = [number.value for turn in facts.turns for number in numbers_in(f"{turn.text} {turn.accepted}")]
    return any(is_among(amount, sums) for sums in (said, *_looked_up(action, facts, action.currency)))


def _is_accounted_for(money: Money, stated: StatedSum, facts: Facts) -> bool:
    return money.value <= 1 or money.value in stated.others or facts.journal.values.has_seen(f"{money.value:.0f}")
