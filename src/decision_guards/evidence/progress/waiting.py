"""Words that tell waiting from being stuck, and work from idling."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from decision_guards.evidence.replies.results import UNDER_WAY, state_in
from decision_guards.evidence.words import words_of

# Says that work is under way, even inside an error.
_UNFINISHED = (
    r"(?i)\b(?:still (?:\w+ing|in progress|queued)|not (?:yet )?(?:ready|finished|done|complete[d]?|available yet)"
    r"|(?:check|come) back|please wait|no new (?:output|messages?|events?))\b"
)
_NOT_FOUND = r"(?i)not.?found|no such|does(?: not|n't) exist|\b404\b|\bno (?:results?|match|records?)"
_WAITING = frozenset({"sleep", "wait", "poll"})
_MUSING = frozenset({"think", "thinking", "sequentialthinking", "thought", "reflect", "todo", "todos", "scratchpad"})
_STEPS = frozenset({"next", "n", "step", "s", "stepi", "nexti", "si", "ni", "continue", "c", "step_over", "step_into"})
_SHORT = 400


def is_pending(output: str, failed: bool) -> bool:
    """Whether a result says that something is still under way."""
    if re.search(_UNFINISHED, output):
        return True
    # A long record, such as an order, may have a pending part without anybody waiting for it.
    watched = len(output) <= _SHORT or (state_in(output, "") or ("",))[0] == "under way"
    return not failed and watched and bool(re.search(UNDER_WAY, output))


def is_not_found(output: str) -> bool:
    return bool(re.search(_NOT_FOUND, output))


def waits(tool: str, args: Mapping[str, Any]) -> bool:
    """Whether a call lets time pass."""
    texts = (value for value in args.values() if isinstance(value, str))
    return not _WAITING.isdisjoint(words_of(tool)) or any(re.search(r"(?i)\bsleep[ (]+\d", text) for text in texts)


def mentions_waiting(reply: str) -> bool:
    """Whether a reply tells that something is under way, or still to come."""
    return bool(re.search(f"{UNDER_WAY}|\\b(?:will|once|still|under ?way|background|kicked off|initiated)\\b", reply))


@lru_cache(1024)
def is_idle(tool: str) -> bool:
    """Whether a tool only thinks or waits, so that calling it is no progress."""
    words = words_of(tool)
    return not _MUSING.isdisjoint(words) or words in (["sleep"], ["wait"])


@lru_cache(1024)
def is_planning(tool: str) -> bool:
    """Whether a tool only rewrites the agent's plan."""
    words = words_of(tool)
    return not {"todo", "todos"}.isdisjoint(words) or words in (["plan"], ["update", "plan"], ["write", "plan"])


def is_stepping(tool: str, args: Mapping[str, Any]) -> bool:
    """Whether a call moves a debugger on, which meets the same lines again in each round of a loop."""
    texts, words = {value.strip() for value in args.values() if isinstance(value, str)}, words_of(tool)
    return not _STEPS.isdisjoint(texts) or "step" in words or ("debug" in tool.lower() and words[-1] in _STEPS)


def times_asked_for(request: str) -> int:
    """The count in "roll it 20 times"."""
    return max(
        map(int, re.findall(r"(?i)\b(\d{1,4}) ?(?:times|rounds|tries|attempts|samples|x\b|mal\b|veces|fois)", request)),
        default=0,
    )
