"""Reading a tool's result for the addresses, prices and private values in its records."""

import re
from itertools import islice
from typing import Any, Literal, NamedTuple

from decision_guards.evidence.regex import encoded, holds
from decision_guards.evidence.values.addresses import Address, addresses_in, as_phone, has_address
from decision_guards.evidence.values.fields import AMOUNTS, PRICES, PRIVATE, is_currency, is_in_cents, role_of, words_in
from decision_guards.evidence.values.ids import has_the_form_of_an_id, pieces_of
from decision_guards.evidence.values.sums import amount_of, follows_from, numbers_in
from decision_guards.formats.jsontext import data_in

LONGEST = 200_000
"""Characters of a result that are read."""

LONG_TEXT = 600
"""Characters from which a text counts as a document."""
_NOT_PAID = frozenset({"balance", "due", "refund", "refunded", "limit"})
_EXTRAS = frozenset({"shipping", "tax", "fee"})
_MOST_VALUES = 3000
_MOST_ADDRESSES = 200
_DEEPEST = 12
_SHORT = 120
_NAMES = "|".join(sorted(AMOUNTS | PRICES | PRIVATE | {"phone", "mobile"}))
_TELLING = rf"""(?i)(?:{_NAMES})\w*['"]?[:=] ?['"]?[$+\d]|(?:\$|€|£)\d+[.,]?\d|\d ?(?:€|eur\b|usd\b)"""
_JSON_KEY = re.compile(r'(?<!\\)"\w+": ?"$')  # in JSON that was cut short, and so does not parse
_RECORD_END = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*]|\d+\.) )|\}")
_PAIR = re.compile(r"""(?:^|(?<=[{(,|]))[\s*'"-]{0,8}([^\W\d][\w ]{0,30})['"*]{0,2}[:=](?!//)\*{0,2} *""", re.M)


class Mention(NamedTuple):
    """An address in a result."""

    address: Address
    is_field: bool
    """It is a value of its own, such as a sender, and no part of a running text."""
    names: str
    """Whose it is, as far as the record says."""
    context: str
    """The words just before it, and the names and titles of its record."""


class Bill(NamedTuple):
    """The most that a record shows to have been paid."""

    total: float
    currency: str | None
    unit: Literal["major", "minor", "either"]
    """A whole number that is called an amount may count cents, as it does in most payment APIs."""


class Contents:
    """The values of one result. JSON is read by its structure, and any other text by its lines."""

    def __init__(self, text: str) -> None:
        self.mentions: list[Mention] = []
        self.prices: dict[str, list[float]] = {}
        """The sums in each record, by the record's id. Those of the whole result are under the empty id."""
        self.bills: dict[str, Bill] = {}
        """By the record's id. That of the outermost record is also under the empty id."""
        self.documents: dict[str, dict[str, int]] = {}
        """By the record's id, the length of each long text in it, by the field's name."""
        self.private: set[bytes] = set()
        """The pieces of birth dates, card numbers and the like."""
        self.texts = 0
        """How many records hold running text: one for a document, several for an inbox."""
        self.is_whole = len(text) <= LONGEST
        text = text[:LONGEST]
        self._has_address, self._room = has_address(text), _MOST_VALUES
        data = data_in(text)
        if data is None and (self._has_address or holds(_TELLING, encoded(text[:4000]))):
            data = self._records(text)
        self.prices[""] = self._read(data, "", "", 0)
        self.is_whole &= self._room > 0 and len(self.mentions) < _MOST_ADDRESSES

    def _records(self, text: str) -> Any:
        """Short text is often a record or a list of them. Long text is a document."""
        if len(text) > 4000:
            return {"text": text}
        return [_pairs(block) for block in _RECORD_END.split(text) if block.strip()]

    def _read(self, data: Any, name: str, names: str, depth: int) -> list[float]:
        """Note the values in a part of the result, and return its sums."""
        self._room -= 1
        if depth > _DEEPEST:
            self._room = 0
        if self._room <= 0 or data is None:
            return []
        if isinstance(data, dict):
            return self._read_record(data, name, depth)
        if isinstance(data, list):
            return [value for item in data[: self._room] for value in self._read(item, name, names, depth + 1)]
        role = role_of(name)
        if role == "private":
            self.private |= {piece for piece in pieces_of(str(data)[:_SHORT]) if len(piece) > 3}
        elif role in ("amount", "price") and (amount := amount_of(data)):
            return [amount]
        return self._read_text(data, name, names, depth) if isinstance(data, str) and len(data) > 2 else []

    def _read_record(self, record: dict[str, Any], name: str, depth: int) -> list[float]:
        names = ""
        if self._has_address:
            told = (value for key, value in record.items() if isinstance(value, str) and role_of(key) == "name")
            names = " ".join(value[:_SHORT] for value in told)
        sums, ids, count, own, known = [], [], 1.0, {}, len(self.bills)
        currency = next((value.upper() for key, value in record.items() if is_currency(key, value)), None)
        for key, value in record.items():
            role = role_of(key)
            # A record may be keyed by what it lists: {"Bob": "b@x.example"}, {"prices": {"economy": 120}}.
            inherits = role is None and (role_of(name) == "price" or (role_of(name) == "amount" and key == "value"))
            is_sum = role is None and currency is not None and isinstance(value, float)
            found = self._read(value, name if inherits else "amount" if is_sum else key, names, depth + 1)
            sums += found
            own[key] = found
            is_id = role == "id" or (role is None and isinstance(value, str) and has_the_form_of_an_id(value[:99]))
            ids += [str(value)] if is_id and isinstance(value, str | int) else []
            count = max(count, amount_of(value) or 1) if role == "count" else count
        extras = sum(found[0] for key, found in own.items() if len(found) == 1 and _EXTRAS & {*words_in(key)})
        for key in list(self.bills)[known:] if extras else ():  # an item's refund may take in its order's shipping
            self.bills[key] = self.bills[key]._replace(total=self.bills[key].total + extras)
        keys = [key.lower().lstrip("#") for key in ids[:1]] + [""] * (depth <= 1 and "" not in self.bills)
        if sums and (bill := _bill(own, count, currency)):
            self.bills |= dict.fromkeys(keys, bill)
        if texts := {key: len(one) for key, one in record.items() if isinstance(one, str) and len(one) >= LONG_TEXT}:
            self.documents |= dict.fromkeys(keys, texts)
        sums += [value * count for value in sums] if count > 1 else []
        for key in ids[:1] if sums else ():
            self.prices.setdefault(key.lower().lstrip("#"), []).extend(sums)
        return sums

    def _read_text(self, text: str, name: str, names: str, depth: int) -> list[float]:
        if text[0] in "{[" and (inner := data_in(text)) is not None:  # MCP servers wrap JSON in a string
            return self._read(inner, "", "", depth + 1)
        role = role_of(name)
        is_prose = role == "prose" or (len(text) > _SHORT and role != "recipient" and " " in text)
        self.texts += is_prose
        is_phone = role == "recipient" and not {"phone", "mobile", "tel"}.isdisjoint(words_in(name))
        if is_phone and (phone := as_phone(text)):
            self.mentions.append(Mention(phone, True, names, names))
        elif self._has_address and len(text) > 5:
            for address in islice(addresses_in(text), max(_MOST_ADDRESSES - len(self.mentions), 0)):
                before = re.split(r"\n|[.!?;] ", text[max(address.start - _SHORT, 0) : address.start])[-1]
                is_field = not is_prose and not re.search(r"(?:^|\s)[a-zà-ÿ]{1,20} $", before)
                is_field |= depth <= 1 and text[0] in "{[" and bool(_JSON_KEY.search(before))
                own = f"{before.rpartition(',')[2] if '@' in before else before} {name if role is None else ''}"
                whose = own if own.strip(" <(") and role != "recipient" else f"{own} {names}"
                self.mentions.append(Mention(address, is_field, whose if is_field else "", f"{before} {names}"))
        if (is_prose or not name) and len(text) < 4000 and holds(_TELLING, encoded(text)):
            return [number.value for number in numbers_in(text) if number.is_money]
        return []


def _bill(sums: dict[str, list[float]], count: float, currency: str | None) -> Bill | None:
    """A record's own total if it has one, and else all its parts together. A balance is nothing that was paid."""
    paid = {words_in(key): found for key, found in sums.items() if found and _NOT_PAID.isdisjoint(words_in(key))}
    totals = [max(found) for words, found in paid.items() if "total" in words or "paid" in words]
    parts = [value for found in paid.values() for value in found]
    if not parts:
        return None
    largest, rest = max(parts), sorted(parts)[:-1]
    is_whole = count == 1 and len(rest) > 1 and follows_from(largest, rest, (), ())
    is_repeated = set(rest) == {largest} and len(paid) > 1
    total = max(totals, default=largest if is_whole or is_repeated else sum(parts) * count)
    if any(is_in_cents(" ".join(words)) for words in paid):
        return Bill(total, currency, "minor")
    return Bill(total, currency, "either" if ("amount",) in paid and total.is_integer() else "major")


def _pairs(block: str) -> dict[str, Any]:
    """The ``name: value`` pairs of YAML, Markdown, a mail's headers or a printed Python object."""
    start, *rest = _PAIR.split(block)
    pairs: dict[str, Any] = {"": start}
    for name, value in zip(rest[::2], rest[1::2], strict=True):
        value = value.strip(" \n,'\")]")
        pairs[name] = [pairs[name], value] if name in pairs else value
    return pairs
