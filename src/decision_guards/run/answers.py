"""Turning what the user wrote, in a message or through a tool that asks them, into a turn of the conversation."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeAlias

from langchain_core.messages import ToolMessage

from decision_guards.evidence.request.answers import Turn, answer_to, is_proposal, says_always
from decision_guards.evidence.request.ask_tools import answer_in, asks_the_user, question_in
from decision_guards.evidence.request.envelopes import own_words
from decision_guards.evidence.request.excerpts import lasting_bans
from decision_guards.run.consent import Consent
from decision_guards.run.sections import Outcome, Result

Ended: TypeAlias = Sequence[tuple[str, Any, Outcome]]
"""The tool, the arguments and the outcome of the latest calls since the user last wrote."""


def read_turn(text: str, words: str | None, proposal: str, ended: Ended, consent: Consent) -> Turn:
    """Read ``text`` as the answer to the agent's ``proposal``, and settle the calls that wait for one.

    ``words`` is the user's own part of the text, if the app tells it.
    """
    if ended and ended[-1][2] == "refused":  # the model may have asked the user in place of correcting the call
        returned = [key for key, standing in consent.calls.items() if standing == "returned"]
        consent.calls.update(dict.fromkeys(returned[-1:], "held"))
    answer, held = None, str([call[:2] for call in ended]) if consent.held else ""
    if proposal or held:
        answer = answer_to(proposal, words or "", held) or answer_to(proposal, text, held)
    consent.answer(answer, always=answer == "yes" and says_always(text))
    asked = proposal if is_proposal(proposal) else ""
    if answer == "yes" and (own := own_words(text)) != text.strip() and not lasting_bans(text):
        text = own  # so that no id or number of the envelope's is taken for the user's
    return Turn(
        text,
        # A yes to held calls releases just those, whatever else the agent's message spoke of.
        accepted=asked if answer == "yes" and not held else "",
        declined=proposal if answer == "no" else "",
        done=tuple(dict.fromkeys(tool for tool, _, outcome in ended if outcome == "ok")),
        unsettled="" if answer else asked,
    )


def exchange_in(result: Result, message: ToolMessage, said: str) -> tuple[str, str] | None:
    """The question and the user's answer, if the tool asks the user. ``said`` is the agent's latest text."""
    is_declared = any(fnmatchcase(result.spec.name, glob) for glob in result.setup.ask_tools)
    if not (is_declared or asks_the_user(result.spec, result.args)):
        return None
    if result.outcome == "refused" or message.status == "error":
        return None
    answer = answer_in(result.output, result.args)
    return (question_in(result.args) or said, answer) if answer.strip() else None
