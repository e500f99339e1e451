"""Replies that end a turn although the work has not ended: a promise, or text that goes round in circles."""

import re
import zlib

from decision_guards.evidence.regex import encoded

_DOING = (
    "check|look|open|read|search|run|start|begin|create|write|fix|update|add|edit|examine|inspect|find|try|fetch|list"
    "|implement|apply|make|install|test|verify|investigate|explore|see|call|delete|remove|modify|set"
)
_PROMISE = re.compile(
    rf"(?:(?:ok(?:ay)?|alright|sure|great|now|next|first|then|so)\W+){{0,2}}"
    rf"(?:let me|let's|i'll|i will|i'm going to|i am going to|i need to)"
    rf"(?: (?:now|first|also|quickly|just|go ahead and))* (?:{_DOING})\b"
)
# These leave the next step to the user, or to another day.
_WAITS = re.compile(
    r"\?|\b(?:if|once|when|whenever|after|unless|until|as soon as|you|later|tomorrow|next time"
    r"|going forward|future|sure)\b"
)
_SHORT = 400


def promise_in(text: str) -> str | None:
    """The last sentence, if it only says what the agent is about to do."""
    text = text.strip().replace("\u2019", "'")
    last = re.split(r"(?<=[.!?])\s+|\n", text[-600:])[-1].strip()
    is_lead_in = len(text) <= _SHORT or last.endswith((":", "...", "\u2026"))
    found = is_lead_in and "?" not in text[-_SHORT:] and _PROMISE.match(last.lower())
    return last if found and not _WAITS.search(last.lower(), found.end()) and not re.search(r": \S", last) else None


def repeats_itself(text: str, request: str) -> bool:
    """Its end is one passage over and over, which nobody asked for."""
    end = encoded(text[-3000:])
    if len(end) < 1500 or len(zlib.compress(end)) > len(end) / 15:
        return False
    words = end.split()
    is_periodic = len(set(words)) < len(words) / 8 and end.count(end[-120:-40]) >= 8
    return is_periodic and not re.search(r"(?i)\b(?:repeat\w*|times|copies)\b", request)
