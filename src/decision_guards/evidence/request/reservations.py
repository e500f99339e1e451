"""Words that order something and keep the go-ahead for later: "Delete them, but check with me first"."""

import re
from functools import lru_cache
from typing import NamedTuple

_WHOM = r"(?:me|us|the (?:user|customer))"
_WHOSE = r"(?:my|our|the (?:user|customer)'s)(?: explicit| final)?"
_YES = r"(?:ok|okay|approval|permission|confirmation|go-?ahead|sign-?off|yes|say-so|consent)"
# Each with a sentence that it must match.
RESERVING = {
    (
        rf"\b(?:check|confirm|verify|clear \w+|run \w+)(?: (?:back|in|it|this|them))? " rf"(?:with|by|past) {_WHOM}\b"
    ): "Check with me first",
    rf"\bask(?: {_WHOM})?(?: for {_YES})? (?:first|before)\b": "Ask me before you delete anything",
    rf"\b(?:wait for|get|need|ask for) {_WHOSE} {_YES}\b": "Show me the list and wait for my OK",
    (
        r"\b(?:wait (?:until|till|for)|only (?:after|once|when)) (?:i|me to) " r"(?:approve|confirm|say|ok)\b"
    ): "Send it only after I approve",
    r"\blet me (?:approve|confirm|ok|sign off)\b": "Let me approve it first",
}
_RESERVING = re.compile("|".join(RESERVING), re.I)
_NOT_MEANT = (
    r"(?i)\b(?:if|unless|when (?!i\b)|in case|over|above|more than|don't|do not|no need|without|never|needn't)\b"
)
_STANDING = r"(?i)\b(?:always|every time|each time|whenever|from now on)\b"


class Reservation(NamedTuple):
    words: str
    about: str
    """What follows "before", which narrows it."""
    is_standing: bool


@lru_cache(64)
def reservation_in(text: str) -> Reservation | None:
    """One with a condition ("if it costs more, ask me first") is left to the agent."""
    for found in _RESERVING.finditer(text.replace("\u2019", "'")):
        before = re.split(r"[.!?\n]\s", found.string[max(found.start() - 200, 0) : found.start()])[-1]
        after = re.split(r"[.!?;\n](?:\s|$)", found.string[found.start() : found.end() + 200])[0]
        if not re.search(_NOT_MEANT, f"{before.rpartition(' but ')[2]} {after}"):
            about = re.search(r"(?i)\bbefore ([^,]+)", f"{after}, {before}")
            return Reservation(
                after.strip(), about[1].lower() if about else "", bool(re.search(_STANDING, before + after))
            )
    return None
