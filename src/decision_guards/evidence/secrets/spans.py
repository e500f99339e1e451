"""A found credential, its mask, and the text as the finders see it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

MASK = re.compile(r"\[MASKED:[a-z0-9-]{1,40}\]")
SUSPECT = "maybe"
"""The kind of a value that only a decider may have masked."""

_COLOUR = re.compile(r"(?:\x1b|\\u001b|\\x1b)\[[\d;]{0,20}[mK]")
# Each is replaced by text of the same length, so that a position means the same before and after.
_ESCAPES = (
    *((f"\\\\{letter}", f"  {plain}") for letter, plain in zip("nrt", "\n \t", strict=True)),
    *((f"\\{letter}", f" {plain}") for letter, plain in zip("nrt", "\n \t", strict=True)),
    *((f"\\u00{ord(plain):02x}", f"     {plain}") for plain in "&=<>"),
    ("\\/", "//"),
)
_ENTITIES = (("&amp;", "    &"), ("&quot;", '\\\\\\\\\\"'))
_FOREIGN = (
    ("密码", "pw"),
    ("密碼", "pw"),
    ("пароль", "passwd"),
    ("Пароль", "passwd"),
    ("パスワード", " pswd"),
    ("\uff1a", ":"),
)


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    quote: str = ""
    """Put round the mask where it replaces a JSON number."""


class Text:
    """A text, and two views of it with the same positions."""

    __slots__ = ("data", "plain", "raw")

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.plain = _plain(raw)
        """Escapes read, and colour and earlier masks blanked, so that one pattern fits a text however it is wrapped."""
        self.data = self.plain.encode("latin-1", "replace")
        """One byte a character, for RE2."""

    def matches(self, pattern: str) -> Iterator[Any]:
        return _compiled(pattern).finditer(self.data)  # type: ignore[no-any-return]

    def before(self, position: int, most: int) -> str:
        return self.plain[max(0, position - most) : position]


def _plain(text: str) -> str:
    if "\\" in text:
        text = _replaced(text, _ESCAPES)
    if "&" in text:
        text = _replaced(text, _ENTITIES)
    if "\r" in text:
        text = text.replace("\r", " ")
    if not text.isascii():
        text = _replaced(text, _FOREIGN)
    if "[" in text:
        if "\x1b" in text or "1b[" in text:
            text = _COLOUR.sub(lambda found: " " * len(found[0]), text)
        if "[MASKED:" in text:
            text = MASK.sub(lambda found: "*" * len(found[0]), text)
    return text


def _replaced(text: str, pairs: Iterable[tuple[str, str]]) -> str:
    for old, new in pairs:
        text = text.replace(old, new)
    return text


def options() -> Any:
    chosen = re2.Options()
    chosen.encoding = re2.Options.Encoding.LATIN1
    chosen.max_mem = 32 << 20
    chosen.log_errors = False
    return chosen


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), options())


def mask_for(kind: str) -> str:
    return f"[MASKED:{kind}]"


def masked(text: str, spans: Iterable[Span]) -> str:
    """Spans that overlap become one mask, named for the one that starts first or, in a tie, was found first."""
    parts: list[str] = []
    done = 0
    for start, end, kind, quote in sorted(spans, key=lambda span: span.start):
        if start >= done:
            parts += text[done:start], f"{quote}{mask_for(kind)}{quote}"
        done = max(done, end)
    return "".join([*parts, text[done:]])
