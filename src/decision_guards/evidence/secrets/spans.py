"""A found credential, its mask, and the text as the finders see it."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from decision_guards.evidence.regex import COLOUR, compiled

MASK = re.compile(r"\[MASKED:[a-z0-9-]{1,40}\]")
SUSPECT = "maybe"
"""The kind of a value that only a decider may have masked."""
QUOTE = r"""\\*["']"""
"""A pattern for a quote, perhaps escaped."""

# Whatever is replaced keeps its length, and so positions stay.
_ESCAPE = re.compile(r"\\\\?(?:([nrt/])|u001b\[[\d;]{0,20}[mK]|u(00(?:26|3[cde]))|(u[\da-fA-F]{4}(?:\\u(?!00)\w{4})*))")
# Each is sought by itself, and only if the text has its first character, which is many times quicker.
_DOTS = {".": re.compile(r"\.\.\.+"), "…": re.compile("…"), "\\": re.compile(r"\\u2026")}
_END_OF_VALUE = re.compile(r"(?=[^\s=:\"'>]*\d)[^\s=:\"'>]{12}\Z|[A-Za-z]{16}\Z")
_NOTE_OF_CUT = re.compile(r"\s{0,80}\Z| ?[\[(<][^\n\[(<]{0,40}(?i:trunc|omit|clip|\d \w)")
_MEANINGS = {"n": "\n", "t": "\t", "0026": "&", "003c": "<", "003d": "=", "003e": ">"}
_FOREIGN = {"│": "|", "→": "|", "密码": "pw", "密碼": "pw", "пароль": "passwd", "パスワード": " pswd", "\uff1a": ":"}
_MEANINGS |= {json.dumps(word)[2:-1]: english for word, english in _FOREIGN.items()}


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

    def blank_cuts(self) -> None:
        """Take out of both views the dots with which a tool has cut a value. Few texts are worth the time."""
        text = self.raw
        for first, dots in _DOTS.items():
            text = dots.sub(_without_cut, text) if first in text else text
        if text != self.raw:
            views = Text(text)
            self.plain, self.data = views.plain, views.data

    def matches(self, pattern: str) -> Iterator[Any]:
        return compiled(pattern).finditer(self.data)  # type: ignore[no-any-return]

    def search(self, pattern: str, start: int) -> Any:
        return compiled(pattern).search(self.data, start)

    def before(self, position: int, most: int) -> str:
        return self.plain[max(0, position - most) : position]


def _unescaped(found: re.Match[str]) -> str:
    letter, sign, foreign = found.groups()
    if letter == "/" or (foreign and foreign not in _MEANINGS):
        return (letter or "¿") * len(found[0])
    return _MEANINGS.get(letter or sign or foreign, " ").rjust(len(found[0]))


def _without_cut(dots: re.Match[str]) -> str:
    """Dots after a few characters mark an example. After many, or before a note, a tool has cut a real value."""
    text, start = dots.string, dots.start()
    is_cut = _END_OF_VALUE.search(text, max(0, start - 16), start) or _NOTE_OF_CUT.match(text, dots.end())
    return "\n".ljust(len(dots[0])) if is_cut else dots[0]


def _plain(text: str) -> str:
    if "\\" in text:
        if text.count("\\n", 0, 1000) > 4:  # for many escaped lines, this is quicker than the pattern
            text = text.replace("\\\\n", "  \n").replace("\\n", " \n")
        # Looking for one character is far quicker than running a pattern, so only the stretch between them is read.
        first, last = max(0, text.find("\\")), text.rfind("\\") + 40
        text = text[:first] + _ESCAPE.sub(_unescaped, text[first:last]) + text[last:]
    if "\x1b" in text:
        text = COLOUR.sub(lambda found: " " * len(found[0]), text)
    if "&" in text and ";" in text:
        text = text.replace("&quot;", '"'.rjust(6, "\\")).replace("&amp;", "    &")
    if not text.isascii():
        for word, english in _FOREIGN.items():
            text = text.replace(word, english) if word[0] in text else text
    if "[MASKED:" in text:
        text = MASK.sub(lambda found: "*" * len(found[0]), text)
    return text.replace("\r", " ")


def end_of(pattern: re.Pattern[str], text: str, start: int, limit: int = sys.maxsize) -> int:
    """Where a match from `start` ends, or `start` if there is none."""
    found = pattern.match(text, start, limit)
    return found.end() if found else start


def mask_for(kind: str) -> str:
    return f"[MASKED:{kind}]"


def _splits_an_escape(text: str, start: int, done: int) -> bool:
    before = text[max(done, start - 9) : start]
    return text[start] in "bfnrtu/" and (len(before) - len(before.rstrip("\\"))) % 2 == 1


def masked(text: str, spans: Iterable[Span], kinds: set[str]) -> str:
    """Spans that overlap become one mask, named for the one that starts first or, in a tie, was found first.

    The names of the masks are added to `kinds`.
    """
    parts: list[str] = []
    done = 0
    for start, end, kind, quote in sorted(spans, key=lambda span: span.start):
        if start >= done:
            kinds.add(kind)
            start -= _splits_an_escape(text, start, done)
            parts += text[done:start], f"{quote}{mask_for(kind)}{quote}"
        done = max(done, end)
    return "".join([*parts, text[done:]])
