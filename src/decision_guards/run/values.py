"""The ids, addresses and sums that have turned up in a thread, and where each came from."""

import zlib
from typing import Literal, NamedTuple

from decision_guards.evidence.regex import encoded
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.values.addresses import Address, addresses_in
from decision_guards.evidence.values.ids import pieces_of
from decision_guards.evidence.values.phrasing import telling_words
from decision_guards.evidence.values.results import LONG_TEXT, LONGEST, Bill, Contents
from decision_guards.run import sightings
from decision_guards.run.sections import Result, Section, Setup
from decision_guards.run.sightings import Sighting, Sightings
from decision_guards.run.tables import Table, Tables

_TRUST = ("text", "field", "prompt", "user")
_MOST_SUMS = 24


class Origin(NamedTuple):
    """Where an address came from."""

    source: Literal["text", "field", "prompt", "user"]
    """The running ``text`` of a result, a ``field`` of one, the ``prompt`` or a summary, or the ``user``."""
    tool: str = ""
    names: str = ""
    """Whose it is, as far as its record says."""
    about: str = ""
    """The words that tell which document or record held it."""


class Sums(NamedTuple):
    values: tuple[float, ...]
    tool: str


class Document(NamedTuple):
    """The long texts of one record. A result that is all text has one, with no name."""

    fields: tuple[str, ...]
    lengths: tuple[int, ...]


class _Flag(NamedTuple):
    turn: int = 0


class KnownValues(Section):
    name = "values"

    def __init__(self, tables: Tables, setup: Setup) -> None:
        super().__init__(tables, setup)
        self._ids = Sightings(self.table("ids", Sighting, sightings.ROWS))
        self._private = Sightings(self.table("private", Sighting, 100))
        self.addresses = self.table("addresses", Origin, 300)
        self._hosts = self.table("hosts", Origin, 100)
        self._prices = self.table("prices", Sums, 200)
        self._latest = self.table("latest", Sums, 8)
        self._bills = self.table("bills", Bill, 200)
        self._documents = self.table("documents", Document, 50)
        self._given = Sightings(self.table("given", Sighting, sightings.ROWS))
        self._secrets = self.table("credentials", _Flag, 50)
        self._gaps = self.table("gaps", _Flag, 1)

    # What is asked

    @property
    def is_complete(self) -> bool:
        """Nothing was forgotten or too long to read, so that what is not here never turned up."""
        return not (self._gaps or self._ids.forgot or self._given.forgot)

    def has_seen(self, identifier: str) -> bool:
        return all(map(self._ids.has, pieces_of(identifier)))

    def is_part_of(self, identifier: str, record: str) -> bool:
        """A call about the record returned the id, as an order's look-up returns the id of its payment."""
        places = ({seen.where for seen in self._ids.of(piece)} for piece in pieces_of(identifier))
        return all(record.lower().lstrip("#") in found for found in places)

    def origin(self, address: Address) -> Origin | None:
        """Where an address came from, if it has turned up."""
        return Origin("user") if self._given.has(address.key) else self._table_of(address).get(address.key)

    def bill_of(self, identifier: str) -> Bill | None:
        """What the latest look-up of a record showed to have been paid."""
        return self._bills.get(identifier.lower().lstrip("#")[:100])

    def length_of(self, identifier: str, field: str) -> int:
        """The characters that a look-up showed in this field of a record, or in all of it if it was plain text."""
        found = self._documents.get(identifier.lower().lstrip("#")[:100])
        return dict(zip(found.fields, found.lengths, strict=True)).get(field, 0) if found else 0

    def is_private(self, piece: str | bytes) -> bool:
        """A result showed it as a birth date, a card's number or the like."""
        return self._private.has(piece)

    def prices_of(self, identifier: str) -> Sums | None:
        return self._prices.get(identifier.lower().lstrip("#"))

    @property
    def latest_sums(self) -> list[Sums]:
        """The sums of the last few results that had any, newest first."""
        return self._latest.values()[::-1]

    def was_given(self, credential: str) -> bool:
        """The user or the prompt gave the model this credential."""
        return _hint(credential) in self._secrets

    # What is heard

    def user_said(self, turn: Turn, number: int) -> None:
        self._read_words(f"{turn.text}\n{turn.accepted}", "user")

    def model_was_shown(self, text: str) -> None:
        self._read_words(text, "prompt")

    def call_ended(self, result: Result) -> None:
        if result.outcome == "refused":
            return
        action, tool, text = result.action, result.spec.name, result.output
        made = (
            str(result.args)[:2000]
            if result.outcome == "ok" and action.profile.act == "create" and not action.files
            else ""
        )
        record = action.targets[0].value.lower().lstrip("#")[:100] if not action.files and action.targets else ""
        self._ids.add(pieces_of(f"{text[:LONGEST]} {made}"), where=record)
        contents = Contents(text)
        if not contents.is_whole:
            self._gaps.put("", _Flag())
        asked = [str(value)[:200] for value in result.args.values() if isinstance(value, str | int)][:5]
        for mention in contents.mentions:
            about = f"{mention.context} {' '.join(asked) if contents.texts <= 1 else ''}"
            whose = f"{mention.names} {' '.join(asked) if len(contents.mentions) == 1 and mention.is_field else ''}"
            self._note(
                mention.address, Origin("field" if mention.is_field else "text", tool, _gist(whose), _gist(about))
            )
        self._private.add(contents.private)
        if result.outcome == "ok" and (action.effect == "read" or action.is_guess) and not action.files:
            self._note_records(
                contents, [target.value for target in action.targets] or asked[:1] * (len(asked) == 1), text
            )
        if sums := contents.prices.pop(""):
            self._latest.put(f"{tool} {asked}"[:100], Sums(_few(sums), tool))
            for key in asked if len(contents.prices) <= 1 or (action.effect == "read" and len(asked) == 1) else ():
                contents.prices.setdefault(key.lower().lstrip("#"), sums)
        for key, values in list(contents.prices.items())[:50]:
            earlier = old.values if (old := self._prices.get(key[:100])) else ()
            self._prices.put(key[:100], Sums(_few([*values, *earlier]), tool))

    def _note_records(self, contents: Contents, asked: list[str], text: str) -> None:
        """The outermost record of a result is the one that was asked for, unless that is a list's owner."""
        is_one = len(contents.bills) <= 2 and not text.lstrip().startswith("[")
        names = [name.lower().lstrip("#") for name in asked[:1] if is_one]
        for key, bill in contents.bills.items():
            for name in [key] if key else names:
                self._bills.put(name[:100], bill)
        is_plain = len(text) >= LONG_TEXT and text.lstrip()[0] not in "{["
        for key, texts in ({"": {"": len(text)}} if is_plain else contents.documents).items():
            for name in [key] if key else names:
                self._documents.put(name[:100], Document(tuple(texts), tuple(texts.values())))

    def _read_words(self, text: str, source: Literal["user", "prompt"]) -> None:
        if len(text) > LONGEST:
            self._gaps.put("", _Flag())
        text = text[:LONGEST]
        self._ids.add(pieces_of(text))
        addresses = list(addresses_in(text))
        if source == "user":
            self._given.add({encoded(address.key) for address in addresses})
        for address in addresses if source == "prompt" else ():
            self._note(address, Origin(source))
        for span in self.setup.masker.spans(text)[:20]:
            self._secrets.put(_hint(text[span.start : span.end]), _Flag())

    def _note(self, address: Address, origin: Origin) -> None:
        """A summary repeats what a page said, so it makes an address no more trusted than it was."""
        old = self.origin(address)
        if old is None or (origin.source != "prompt" and _TRUST.index(origin.source) > _TRUST.index(old.source)):
            self._table_of(address).put(address.key, origin)
        elif old.source == origin.source != "user" and old != origin:
            both = Origin(
                old.source, old.tool, _gist(f"{old.names} {origin.names}"), _gist(f"{old.about} {origin.about}")
            )
            self._table_of(address).put(address.key, both)

    def _table_of(self, address: Address) -> Table[Origin]:
        return self._hosts if address.kind == "host" else self.addresses


def _gist(text: str) -> str:
    return " ".join(sorted(telling_words(text[:600]))[:24])


def _few(sums: list[float]) -> tuple[float, ...]:
    """The largest always stays, since it bounds a refund."""
    return tuple(dict.fromkeys([max(sums), *sums]))[:_MOST_SUMS] if len(sums) > _MOST_SUMS else tuple(sums)


def _hint(credential: str) -> str:
    """Twelve bits: enough to tell one credential from another, and useless for guessing it."""
    return f"{zlib.crc32(encoded(credential)) & 0xFFF:x}"
