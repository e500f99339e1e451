"""The sum that the user gave or accepted, and whether an amount follows from it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.values.currencies import likely_code
from decision_guards.evidence.values.sums import Number, follows_from, is_among, numbers_in

# The sum that the user gave is only one part of what is to be paid, or a bound on it.
_MORE_TO_IT = re.compile(
    r"(?i)\b(?:plus|each|per|difference|rest|remaining|tax|vat|tip|fees?|increase\w*|raise\w*|more|extra|also"
    r"|split|convert\w*)\b"
)
_A_BOUND = (
    r"(?i)(?:up to|at most|no more than|max(?:imum)?(?: of)?|under|below|less than|within|budget(?: is| of)?"
    r"|bis zu|hasta) $"
)
_TO_BE_PAID = (
    r"(?i)\b(?:refund|reimburse|credit|pay|send|transfer|wire|give)"
    r"(?: (?:me|you|him|her|them|of|only|just|back))* \W{0,2}$"
)
_A_STATE = (
    r"(?i)\b(?:(?:of|on|from|for) (?:the|my|your|an?|that|this)"
    r"|was|were|is|costs?|paid|spent|have|worth|total\w*(?: of)?):? \W{0,2}$"
)
_BY_THE_PIECE = (
    r"(?i)\b(?:each|per|apiece|split|divide|an? (?:night|day|week|month|head|person)|cada|je|pro|chacun)\b"
    r"|ずつ|[×每各]"
)
_SENTENCE_END = re.compile(r"[.!?。]\s|\n")


class StatedSum(NamedTuple):
    """The sums in one message of the user's, and in the proposal that it accepts."""

    sums: list[Number]
    counts: list[float]
    """The numbers that a sum is to be multiplied or divided by."""
    percents: list[float]
    others: list[float]
    text: str
    is_accepted: bool
    """The agent named it, and the user said yes."""

    @property
    def currency(self) -> str | None:
        return likely_code(self.sums[0].currency)

    @property
    def is_all(self) -> bool:
        """It is one sum, and the whole of what is to be paid."""
        return len(self.sums) == 1 and not (self.counts or self.percents or _MORE_TO_IT.search(self.text))

    def __str__(self) -> str:
        sums = " and ".join(dict.fromkeys(number.written.strip() for number in self.sums[:3]))
        return f"The user {'accepted' if self.is_accepted else 'said'} {sums}"

    def allows(self, amount: float, looked_up: Sequence[Sequence[float]], quantities: Sequence[float] = ()) -> bool:
        """Whether the amount is these sums, or is worked out from them and the sums of a record."""
        sums = [number.value for number in self.sums]
        counts = [*self.counts, *(one for one in quantities if one in self.others)]
        is_bound = any(re.search(_A_BOUND, self.text[max(one.start - 30, 0) : one.start]) for one in self.sums)
        if follows_from(amount, sums, counts, self.percents) or (is_bound and amount <= sum(sums)):
            return True
        if any(is_among(amount, [value + sums[0], value - sums[0]]) for record in looked_up for value in record):
            return True
        has_more = bool(_MORE_TO_IT.search(self.text)) or (len(sums) > 1 and not self.is_accepted)
        parts = ([*sums[:3], *record] if has_more else record for record in looked_up)
        return (has_more or amount <= sum(sums)) and any(
            is_among(amount, values) or follows_from(amount, values, counts, self.percents) for values in parts
        )


def stated_sum(turns: Sequence[Turn]) -> StatedSum | None:
    """From the latest message with a sum in it, unless the user has since ordered something else."""
    for turn in reversed(turns[-6:]):
        own = [one._replace(is_money=True) if _is_bare_sum(one, turn.text) else one for one in numbers_in(turn.text)]
        offered = list(numbers_in(turn.accepted))
        if sums := [*_meant(own, turn.text), *_meant(offered, turn.accepted)]:
            counts = [*_counts(own, turn.text), *_counts(offered, turn.accepted)]
            counts += [2] * bool(re.search(r"(?i)half|split|double", turn.text))
            percents = [number.value for number in own + offered if number.is_percent]
            others = [number.value for number in own + offered if not number.is_money]
            return StatedSum(sums, counts, percents, others, turn.text, not any(one.is_money for one in own))
        if turn.done or own or len(turn.text.split()) > 12:
            return None
    return None


def _meant(numbers: list[Number], text: str) -> list[Number]:
    """The sums of a text, without a larger one that only tells what a thing cost: "It was $400. Refund $40 of it"."""
    sums = [(number, text[max(number.start - 40, 0) : number.start]) for number in numbers if number.is_money]
    ordered = [number.value for number, before in sums if re.search(_TO_BE_PAID, before)]
    if not ordered or _MORE_TO_IT.search(text):
        return [number for number, _ in sums]
    return [number for number, before in sums if number.value <= max(ordered) or not re.search(_A_STATE, before)]


def _counts(numbers: list[Number], text: str) -> list[float]:
    """The 3 of "3 tickets at $40" or "$40 each for 3", and not the 100 of "Refund $40. I waited 100 days"."""
    counts = []
    for number, following in zip(numbers, [*numbers[1:], None], strict=False):
        if number.is_money or number.is_percent or number.value > 1000:
            continue
        end = number.start + len(number.written)
        between = text[end : following.start] if following and following.is_money else "."
        before = _SENTENCE_END.split(text[max(number.start - 120, 0) : number.start])[-1]
        sentence = before + _SENTENCE_END.split(text[number.start : number.start + 120])[0]
        if re.fullmatch(r"[^\d.,;!?。\n]{0,24}", between) or re.search(_BY_THE_PIECE, sentence):
            counts.append(number.value)
    return counts


def _is_bare_sum(number: Number, text: str) -> bool:
    """The 40 of "Refund 40 on this order" is a sum, and the 2 of "Refund 2 lamps" is not."""
    before, after = text[max(number.start - 30, 0) : number.start], text[number.start + len(number.written) :][:10]
    verb = re.search(
        r"(?i)(?:\b(?:refund|pay|send|transfer|wire|deposit|withdraw|amount(?: of|:)?)(?: me| him| her)?"
        r"|[$€£]\d.* and) $",
        before,
    )
    return bool(verb and re.match(r" (?:to|on|for|from|into)\b|[.,!]?$|[.,!] ", after)) and number.written[0].isdigit()
