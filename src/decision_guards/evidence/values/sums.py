"""Reading numbers and sums of money as people write them, and telling whether one follows from others."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from decision_guards.evidence.values import currencies

_SIGNS = "$¢£¤¥฿₠-₿﷼＄￥"
_COINS = "rmb|btc|eth|usdc|usdt"
_ALSO_WORDS = frozenset({"ALL", "TOP", "TRY", "CUP", "PEN", "MAD", "BOB", "GEL", "SOS", "MOP", "BAM", "COP", "RON"})
_NAMES = (
    r"dollars?|d[oó]lar(?:es)?|dollari|bucks?|euros?|pounds?|quid|pfund|francs?|franken|pesos?|reais|rupees?|yen|yuan"
    r"|kr|kron(?:er|or)|z[lł]|złotych|kč|ft|lei|tl|lira|руб\w*|грн|доллар\w*|евро|ريال|درهم|دولار|جنيه|रुपये|บาท|đồng"
)
_UNSPACED_NAMES = "[美欧日]?元|円|块|원|ドル|ユーロ|달러"
_HUNDREDTHS = "cents?|pence|centavos|c[eé]ntimos|centimes|¢"
_SCALES = {
    **dict.fromkeys(("k", "thousand", "grand", "mil", "тыс", "千", "천"), 1e3),
    **dict.fromkeys(("万", "萬", "만"), 1e4),
    **dict.fromkeys(("m", "million", "millionen", "millones", "mio", "млн"), 1e6),
    "lakh": 1e5,
    "crore": 1e7,
    "億": 1e8,
    "亿": 1e8,
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_SPELLED = {word: n for n, word in enumerate(_SMALL)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_SPELLED |= {"dozen": 12, "fifteen": 15, "hundred": 100, "thousand": 1000}

_GROUPING = " \u00a0\u202f'\u2019\u066c"
_DIGITS = (
    rf"\d{{1,3}}(?:[{_GROUPING}]\d{{3}}(?!\d)){{1,4}}(?:[.,\u066b]\d{{1,2}})?|\d{{1,15}}(?:[.,\u066b]\d{{1,8}}){{0,5}}"
)
_WORDS = "(?:{0})(?:[ -](?:and )?(?:{0})){{0,6}}".format("|".join(sorted(_SPELLED, key=len, reverse=True)))
_MOST_PARTS = 12
"""Totals are tried of up to this many sums, which makes 4,096 of them."""


class Number(NamedTuple):
    """A number in a text."""

    value: float
    written: str
    """As it stands in the text, with its currency."""
    start: int
    is_money: bool
    is_percent: bool
    currency: str = ""
    """The sign, code or word, as it is written."""


@cache
def _number() -> re.Pattern[str]:
    """A code that is also a word counts only in capitals."""
    codes = "|".join([_COINS, *(f"(?-i:{one})" if one in _ALSO_WORDS else one for one in sorted(currencies.codes()))])
    names = "|".join([*map(re.escape, currencies.full_names()), _NAMES])
    return re.compile(
        rf"(?P<before>(?:(?:\b[a-z]{{1,2}})?[{_SIGNS}]|\b(?:{codes}|rs\.?|rp|kr\.?)) ?)?"
        rf"(?(before)|(?<![a-z\d_#])(?<![a-z\d][-/:.]))(?:(?P<digits>{_DIGITS})|\b(?P<words>{_WORDS})\b)"
        rf"(?: ?(?P<scale>{'|'.join(sorted(_SCALES, key=len, reverse=True))})(?![a-zà-ž]))?(?:[.,]-)?"
        rf"(?: ?(?P<cents>{_HUNDREDTHS})(?!\w)| ?(?P<percent>%|percent\b)"
        rf"|(?P<after> ?(?:[{_SIGNS}](?!\d)|(?:{codes}|{names})(?!\w)|{_UNSPACED_NAMES})))?",
        re.I,
    )


def numbers_in(text: str) -> Iterator[Number]:
    """The numbers of a text. Digits inside an id, such as A100 or BK-7, are not numbers."""
    for found in _number().finditer(text):
        currency = found["before"] or found["after"] or ""
        currency = currency.strip()
        if found["words"]:
            value: float | None = _spelled(found["words"])
        else:
            is_decimal = bool(found["scale"] or _has_many_decimals(currency))
            value = _parsed(found["digits"], is_decimal)
        if value is not None:
            value *= _SCALES.get((found["scale"] or "").lower(), 1) / (100 if found["cents"] else 1)
            is_money = bool(currency or found["cents"])
            yield Number(value, found[0], found.start(), is_money, bool(found["percent"]), currency)


def amount_of(value: object) -> float | None:
    """The amount that an argument or a field holds: a number, or a text that is one number."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return abs(float(value)) if abs(value) < 1e18 else None
    if not isinstance(value, str) or len(value) > 40:
        return None
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", value):  # programs write decimals with a point
        return abs(float(value))
    numbers = list(numbers_in(value))
    return numbers[0].value if len(numbers) == 1 and len(value) - len(numbers[0].written) < 3 else None


def written(amount: float, currency: str = "") -> str:
    """An amount for a reason, with a currency's sign before it, or its code or name after it."""
    figure = f"{amount:,.2f}".removesuffix(".00")
    return f"{currency}{figure}" if re.search(f"[{_SIGNS}]", currency) else f"{figure} {currency}".rstrip()


def is_among(amount: float, sums: Collection[float]) -> bool:
    """Whether the amount is one of the sums, to the cent."""
    return any(abs(amount - other) < 0.011 for other in sums)


def follows_from(amount: float, sums: Sequence[float], counts: Collection[float], percents: Collection[float]) -> bool:
    """Whether the amount is a total or a difference of the sums, or one of those scaled by a count or a percentage."""
    sums = sums[:_MOST_PARTS]
    totals = {0.0}
    for part in sums:
        totals |= {total + part for total in totals}
    whole = sum(sums)
    differences = {abs(a - b) for a in (*sums, whole) for b in sums}
    factors = {factor for count in counts if count > 1 for factor in (count, 1 / count)}
    factors |= {factor for share in percents for factor in (share / 100, 1 + share / 100, 1 - share / 100)}
    scaled = {value * factor for value in (*sums, whole) for factor in factors}
    with_rest = {whole + value * (factor - 1) for value in sums for factor in factors}
    return is_among(amount, totals | differences | scaled | with_rest)


def _has_many_decimals(currency: str) -> bool:
    code = currencies.code_of(currency)
    return currencies.minor_units_in(code) > 100 if code else currency.lower() in ("btc", "eth", "₿")


def _parsed(digits: str, is_decimal: bool) -> float | None:
    """A last mark is the decimal one, unless three digits follow it and no other mark shows that it is."""
    *parts, last = re.split(r"([.,\u066b])", re.sub(f"[{_GROUPING}]", "", digits))
    groups, marks = parts[::2], parts[1::2]
    if not groups:
        return float(last)
    if any(len(group) not in (2, 3) for group in groups[1:]) or len(set(marks[:-1])) > 1:
        return None
    if len(marks) > 1 and marks[0] == marks[-1]:
        return float("".join(groups) + last) if len(last) == 3 else None  # or else a date or a version
    is_group = len(marks) == 1 and len(last) == 3 and len(groups[0]) <= 3 and int(groups[0]) > 0 and not is_decimal
    return float("".join(groups) + ("" if is_group else ".") + last)


def _spelled(words: str) -> float:
    total = group = 0
    for number in (_SPELLED[word] for word in re.split("[ -]", words.lower()) if word in _SPELLED):
        if number == 1000:
            total, group = total + (group or 1) * 1000, 0
        else:
            group = (group or 1) * number if number in (12, 100) else group + number
    return total + group
