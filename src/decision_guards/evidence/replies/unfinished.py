"""Replies that end a turn although the work has not ended: a promise, or text that goes round in circles."""

import re
import zlib

from decision_guards.evidence.progress.waiting import times_asked_for
from decision_guards.evidence.regex import encoded
from decision_guards.evidence.verbs import tool_verbs

_PROMISE = re.compile(
    r"(?:\w+\W+){0,2}(?:let me|let's|i'll|i will|i'm going to|i am going to|i need to)(?: now| first| \w+ly)* (\w+)"
)
# These leave the next step to the user, or to another day.
_WAITS = re.compile(r"\?|: \S|\b(?:if|once|when|whenever|unless|until|after|later|tomorrow|next time|future|please)\b")
_SHORT = 400


def is_promise(text: str) -> bool:
    """It is short, and ends by saying that the agent is about to do what takes a tool."""
    text = text.strip().lower().replace("\u2019", "'")
    found = _PROMISE.match(re.split(r"(?<=[.!])\s+|\n", text)[-1]) if len(text) <= _SHORT else None
    return found is not None and found[1] in tool_verbs() and not _WAITS.search(text)


def repeats_itself(text: str, request: str) -> bool:
    """Its end is one passage over and over, which nobody asked for."""
    end = encoded(text[-3000:])
    if len(end) < 1500 or len(zlib.compress(end)) > len(end) / 15:
        return False
    words = end.split()
    is_periodic = len(set(words)) < len(words) / 8 and end.count(end[-120:-40]) >= 8
    return is_periodic and not times_asked_for(request)
