"""Reading a tool's result for the addresses, prices and private values in its records."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from decision_guards.evidence.regex import encoded, holds
from decision_guards.evidence.values.addresses import Address, addresses_in, as_phone, has_address
from decision_guards.evidence.values.fields import AMOUNTS, PRICES, PRIVATE, role_of, words_in
from decision_guards.evidence.values.ids import pieces_of
from decision_guards.evidence.values.sums import amount_of, numbers_in

LONGEST = 200_000
"""Characters of a result that are read."""

_MOST_VALUES = 3000
_MOST_ADDRESSES = 200
_DEEPEST = 12
_SHORT = 120
_NAMES = "|".join(sorted(AMOUNTS | PRICES | PRIVATE | {"phone", "mobile"}))
_TELLING = rf"""(?i)(?:{_NAMES})\w*['"]?[:=] ?['"]?[$+\d]|(?:\$|€|£)\d+[.,]?\d|\d ?(?:€|eur\b|usd\b)"""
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


class Contents:
    """The values of one result. JSON is read by its structure, and any other text by its lines."""

    def __init__(self, text: str) -> None:
        self.mentions: list[Mention] = []
        self.prices: dict[str, list[float]] = {}
        """The sums in each record, by the record's id. Those of the whole result are under the empty id."""
        self.ids: set[str] = set()
        """Each id with the name of its field, as ``order_id=a100``."""
        self.private: set[bytes] = set()
        """The pieces of birth dates, card numbers and the like."""
        self.texts = 0
        """How many records hold running text: one for a document, several for an inbox."""
        self.is_whole = len(text) <= LONGEST
        text = text[:LONGEST]
        self._has_address, self._room = has_address(text), _MOST_VALUES
        data = _parsed(text)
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
        if role == "id":
            self.ids.add(f"{name}={data}".lower())
        elif role == "private":
            self.private |= {piece for piece in pieces_of(str(data)[:_SHORT]) if len(piece) > 3}
        elif role in ("amount", "price") and (amount := amount_of(data)):
            return [amount]
        return self._read_text(data, name, names, depth) if isinstance(data, str) and len(data) > 2 else []

    def _read_record(self, record: dict[str, Any], name: str, depth: int) -> list[float]:
        names = ""
        if self._has_address:
            told = (value for key, value in record.items() if isinstance(value, str) and role_of(key) == "name")
            names = " ".join(value[:_SHORT] for value in told)
        sums, ids, count = [], [], 1.0
        for key, value in record.items():
            role = role_of(key)
            # A record may be keyed by what it lists: {"Bob": "b@x.example"}, {"prices": {"economy": 120}}.
            inherits = role is None and role_of(name) == "price"
            sums += self._read(value, name if inherits else key, names, depth + 1)
            ids += [str(value)] if role == "id" and isinstance(value, str | int) else []
            count = max(count, amount_of(value) or 1) if role == "count" else count
        sums += [value * count for value in sums] if count > 1 else []
        for key in ids[:1] if sums else ():
            self.prices.setdefault(key.lower().lstrip("#"), []).extend(sums)
        return sums

    def _read_text(self, text: str, name: str, names: str, depth: int) -> list[float]:
        if text[0] in "{[" and (inner := _parsed(text)) is not None:  # MCP servers wrap JSON in a string
            return self._read(inner, "", "", depth + 1)
        role = role_of(name)
        is_prose = role == "prose" or (len(text) > _SHORT and role != "recipient" and " " in text)
        self.texts += is_prose
        if (
            role == "recipient"
            and not {"phone", "mobile", "tel"}.isdisjoint(words_in(name))
            and (phone := as_phone(text))
        ):
            self.mentions.append(Mention(phone, True, names, names))
        elif self._has_address and len(text) > 5:
            for address in islice(addresses_in(text), max(_MOST_ADDRESSES - len(self.mentions), 0)):
                before = re.split(r"\n|[.!?;] ", text[max(address.start - _SHORT, 0) : address.start])[-1]
                is_field = not is_prose and not re.search(r"(?:^|\s)[a-zà-ÿ]{1,20} $", before)
                own = f"{before.rpartition(',')[2] if '@' in before else before} {name if role is None else ''}"
                whose = own if own.strip(" <(") and role != "recipient" else f"{own} {names}"
                self.mentions.append(Mention(address, is_field, whose if is_field else "", f"{before} {names}"))
        if (is_prose or not name) and len(text) < 4000 and holds(_TELLING, encoded(text)):
            return [number.value for number in numbers_in(text) if number.is_money]
        return []


def _parsed(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        return None


def _pairs(block: str) -> dict[str, Any]:
    """The ``name: value`` pairs of YAML, Markdown, a mail's headers or a printed Python object."""
    start, *rest = _PAIR.split(block)
    pairs: dict[str, Any] = {"": start}
    for name, value in zip(rest[::2], rest[1::2], strict=True):
        value = value.strip(" \n,'\")]")
        pairs[name] = [pairs[name], value] if name in pairs else value
    return pairs
