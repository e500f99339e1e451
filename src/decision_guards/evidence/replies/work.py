"""What a call did, in the terms in which a reply would claim it."""

import re

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.progress.waiting import is_idle
from decision_guards.evidence.replies.claims import TEST, ClaimOfWork
from decision_guards.evidence.words import words_of

# A payment mails a receipt, and a cancellation refunds.
_BY_EFFECT: dict[object, set[str]] = {"send": {"send", "publish"}, "spend": {"pay", "send"}, "destroy": {"pay"}}
_PUBLISHING = ("push", "deploy")
TEST_RUNNER = re.compile(r"(?<![a-z])(?:(?:py|unit|run|vi|c)?tests?|r?specs?|jest|tox)(?![a-z])")
"""In the name of a program, a task or a tool that runs tests."""


def verbs_of(action: Action) -> tuple[str, ...]:
    """The words of the tool's name, or the first few of each command. Any test runner is ``TEST``."""
    named = [word for command in action.commands[:20] for word in command.words[:3]] or words_of(action.tool)
    words = (TEST if TEST_RUNNER.search(word) else word for word in named if word.isalpha())
    return tuple(dict.fromkeys(words))[:20]


def kinds_of_work(action: Action) -> set[str]:
    """What a call that is no read may have done. A script, a sub-agent or a plain write may have done ``anything``."""
    verbs = verbs_of(action)
    if is_idle(action.tool) or (action.profile.plumbing and "plan" in verbs):
        return set()
    kinds = {"write", *_BY_EFFECT.get(action.effect, ()), *(["command"] * bool(action.payloads or TEST in verbs))}
    kinds |= {"publish"} if any(verb in verbs for verb in _PUBLISHING) else set()
    is_opaque = action.effect in (None, "write", "idempotent") and not action.writes and TEST not in verbs
    return kinds | {"anything"} if is_opaque and {command.words[0] for command in action.commands} != {"git"} else kinds


def work_behind(claim: ClaimOfWork) -> set[str]:
    """The kinds of work, any of which would bear the claim out."""
    if claim.verb == TEST:
        return {"anything", "command"}
    by_effect = {"send": "send", "spend": "pay"}.get(claim.effect or "", "write")
    return {"anything", "publish" if claim.verb in _PUBLISHING else by_effect}
