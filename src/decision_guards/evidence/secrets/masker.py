"""The masker: puts a labelled mask in place of each credential, and leaves the rest as it was."""

import base64
import copy
import json
import re
from collections.abc import Container, Iterable
from typing import Any
from urllib.parse import quote, quote_plus

from decision_guards.evidence.secrets import objects
from decision_guards.evidence.secrets.names import secret_role
from decision_guards.evidence.secrets.nested import rewrite
from decision_guards.evidence.secrets.personal import Kind, finders_for
from decision_guards.evidence.secrets.scan import find
from decision_guards.evidence.secrets.spans import MASK, SUSPECT, Span, mask_for, masked
from decision_guards.evidence.secrets.suspects import Suspect

_SHORTEST_VALUE = 4
_DEEPEST_OBJECT = 8
_MOST_ROUNDS = 4


class Masker:
    """Masks the credentials that it knows by their look or their place, and the user's own.

    Args:
        patterns: Regular expressions. The group named ``secret`` is masked, or else the whole match.
        values: Known credentials, which are masked wherever they stand, also escaped or in base64.
        personal: The kinds of personal data to mask as well.
    """

    def __init__(
        self, patterns: Iterable[str | re.Pattern[str]] = (), values: Iterable[str] = (), personal: Iterable[Kind] = ()
    ) -> None:
        self._personal, self._spared = finders_for(personal), frozenset[str]()
        self._own = [_checked(pattern) for pattern in _listed(patterns)]
        if forms := {form for value in _listed(values) for form in _forms(value)}:
            self._own.append(re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True)))))

    def adjusted(self, secrets: Iterable[str], spared: Iterable[str]) -> "Masker":
        """A copy that also masks these secrets, and leaves these tokens as they are."""
        masker = copy.copy(self)
        masker._own, masker._spared = [*self._own, *Masker(values=secrets)._own], frozenset(spared)
        return masker

    def with_cards(self) -> "Masker":
        """A copy that also masks card numbers. The model may need one, but nothing that we store or log does."""
        masker = copy.copy(self)
        masker._personal = list(dict.fromkeys([*self._personal, *finders_for(["card"])]))
        return masker

    def text(self, text: str) -> str:
        return Pass(self).text(text, "")

    def data(self, value: Any, keep: Container[int] = ()) -> Any:
        """A masked copy of the same shape, or the very same object if it is clean. Ids in `keep` are left alone."""
        return Pass(self, keep).data(value)

    def exception(self, error: BaseException) -> BaseException:
        """The error to raise in place of this one: the same object, masked, unless its text cannot be changed."""
        return objects.masked_exception(error, self.data)

    def spans(self, text: str, name: str = "", with_suspects: bool = False) -> list[Span]:
        spans = find(text, name, with_suspects)
        if self._spared:
            spans = [span for span in spans if span.kind != "token" or text[span.start : span.end] not in self._spared]
        for finder in self._personal:
            spans += finder(text)
        for pattern in self._own:
            group = pattern.groupindex.get("secret", 0)
            spans += (Span(*found.span(group), "secret") for found in pattern.finditer(text) if found[group])
        if spans and "[MASKED:" in text:
            taken = bytearray(len(text))
            for found in MASK.finditer(text):
                taken[found.start() : found.end()] = b"\1" * len(found[0])
            spans = [span for span in spans if taken.find(1, span.start, span.end) < 0]
        return spans


class TooLarge(Exception):
    """A pass met more than its limit."""


class Pass:
    """One masking of one value, and what it found."""

    __slots__ = ("_inside", "_keep", "_masker", "_room", "kinds", "suspects")

    def __init__(
        self, masker: Masker, keep: Container[int] = (), *, limit: float = float("inf"), with_suspects: bool = False
    ) -> None:
        self._masker, self._keep, self._room = masker, keep, limit
        self._inside: list[int] = []  # the objects that are being copied
        self.kinds: set[str] = set()
        self.suspects: list[Suspect] | None = [] if with_suspects else None
        """Values that evidence cannot settle, if they were asked for."""

    def data(self, value: Any) -> Any:
        return rewrite(value, self._leaf, self._keep)

    def text(self, text: str, name: str) -> str:
        self._room -= len(text) + 1
        if self._room < 0:
            raise TooLarge
        # A mask can bring a value within reach of its name, so the result is read again. That makes masking idempotent.
        for _ in range(_MOST_ROUNDS):
            spans = self._masker.spans(text, name, self.suspects is not None)
            sure = spans and [span for span in spans if span.kind != SUSPECT]
            if not sure:
                if self.suspects is not None:
                    self.suspects += (Suspect(name, text, span.start, span.end) for span in spans)
                break
            text = masked(text, sure, self.kinds)
        return text

    def _leaf(self, value: Any, name: str) -> Any:
        if isinstance(value, str):
            return self.text(value, name)
        if value is None or isinstance(value, float | bool | type):
            return value
        if isinstance(value, int):
            if name and abs(value) > 99_999 and secret_role(name[-80:]) == "password":
                self.kinds.add("password")
                return mask_for("password")
            may_be_a_card = self._masker._personal and 10**14 < value < 10**19
            return text if may_be_a_card and (text := self.text(str(value), name)) != str(value) else value
        if isinstance(value, bytes | bytearray):
            text = value.decode(errors="surrogateescape")
            clean = self.text(text, name)
            return value if clean is text else type(value)(clean.encode(errors="surrogateescape"))
        return self._object(value)

    def _object(self, value: Any) -> Any:
        is_error = isinstance(value, BaseException)
        if all(objects.is_clean(one, self.data) for one in (objects.linked(value) if is_error else [value])):
            return value
        if id(value) in self._inside or len(self._inside) >= _DEEPEST_OBJECT:
            return self.text(objects.printed_forms(value)[0], "")
        self._inside.append(id(value))
        try:
            return objects.copy_of_exception(value, self.data) if is_error else objects.masked_object(value, self.data)
        finally:
            self._inside.pop()


def has_mask(value: Any) -> bool:
    """Whether one of our masks is anywhere in the data."""
    found = []

    def look(leaf: Any, _: str) -> Any:
        text = leaf.decode("latin-1") if isinstance(leaf, bytes) else leaf
        if isinstance(text, str) and MASK.search(text):
            found.append(leaf)
        return leaf

    rewrite(value, look)
    return bool(found)


def _listed(items: Any) -> Iterable[Any]:
    return [items] if isinstance(items, str | re.Pattern) else items


def _checked(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
        compiled.search("")
    except (re.error, TypeError) as error:
        raise ValueError(f"patterns holds regular expressions for text, and {pattern!r} is not one: {error}.") from None
    return compiled


def _forms(value: Any) -> set[str]:
    """A known value as tools print it. An error here must not show it."""
    value = value.get_secret_value() if hasattr(value, "get_secret_value") else value
    if not isinstance(value, str) or len(value) < _SHORTEST_VALUE:
        what = "a shorter one" if isinstance(value, str) else type(value).__name__
        raise ValueError(
            f"values holds strings of {_SHORTEST_VALUE} characters or more, not {what}. Is a variable unset?"
        )
    data = value.encode(errors="replace")
    encoded = base64.b64encode(data).decode().rstrip("=")
    return {value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(data, safe=""), quote_plus(data), encoded}
