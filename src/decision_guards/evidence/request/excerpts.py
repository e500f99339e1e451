"""Shortening what the user wrote without losing what they forbade."""

import re
from itertools import islice

from decision_guards.evidence.regex import compiled
from decision_guards.evidence.request.message import read_message

LONGEST = 12_000
"""Characters of one message that are read for orders. Bans are looked for in all of it."""

_MAY_FORBID = (
    r"(?i)(?:n(?:'|\xe2\x80\x99)t|\b(?:dont|not|never|without|avoid|keep|leave|preserve|except|read.only|until))\b"
)
_MOST_SENTENCES, _LONGEST_SENTENCE = 200, 300


def excerpt(text: str) -> str:
    """A long message's start and end, and the bans between them."""
    if len(text) <= LONGEST:
        return text
    head, tail = text[: LONGEST // 2].rsplit(None, 1)[0], text[-LONGEST // 3 :].split(None, 1)[-1]
    return "\n".join([head, "…", *_bans(text[len(head) - _LONGEST_SENTENCE : -len(tail)])[-20:], tail])


def lasting_bans(text: str) -> list[str]:
    """The sentences that forbid something, and not only for the moment."""
    return [ban for ban in _bans(text) if not re.search(r"(?i)\b(?:yet|for now|until|right now)\b", ban)]


def _bans(text: str) -> list[str]:
    found: dict[str, None] = {}
    data = text.encode(errors="replace")
    for cue in islice(compiled(_MAY_FORBID).finditer(data), _MOST_SENTENCES):
        before = re.split(rb"[.!?]\s|\n", data[max(cue.start() - _LONGEST_SENTENCE, 0) : cue.start()])[-1]
        after = re.split(rb"(?<=[.!?])\s|\n", data[cue.start() : cue.start() + _LONGEST_SENTENCE])[0]
        found[(before + after).decode(errors="ignore").strip()] = None
    return [text for text in found if any(clause.mood == "forbid" for clause in read_message(text).clauses)]
