"""The whole text of earlier messages, for the few checks that look there before they hold a call."""

from itertools import pairwise

from langchain_core.messages import ToolMessage

from decision_guards.formats.messages import as_messages, text_of
from decision_guards.policy.facts import Facts
from decision_guards.run.history import output_of
from decision_guards.run.stamps import from_user

_LATEST = 400


def results_with(text: str, facts: Facts) -> list[str]:
    """The results among the latest messages that hold the text, in any case."""
    messages = as_messages(facts.journal.history[-_LATEST:])
    outputs = (output_of(message) for message in messages if isinstance(message, ToolMessage))
    return [output for output in outputs if text.lower() in output.lower()]


def last_reply_to_user(facts: Facts) -> str:
    """What the agent said just before the user's latest message. A sub-agent has not spoken to the user."""
    messages = [] if facts.journal.above else as_messages(facts.journal.history[-_LATEST:])
    before = [earlier for earlier, message in pairwise(messages) if from_user(message)]
    return text_of(before[-1]) if before and before[-1].type == "ai" else ""


def is_new_word(word: str, facts: Facts) -> bool:
    """Nothing before the model's latest reply has it: no instruction, no message, no call and no result."""
    journal = facts.journal
    messages = as_messages(journal.history[-_LATEST:])
    if not (journal.is_whole and 0 < len(messages) < _LATEST):
        return False
    latest = next((message for message in reversed(messages) if message.type == "ai"), None)
    earlier = (str(message) for message in (*(journal.prompt or ()), *messages) if message is not latest)
    return not any(word.lower() in text.lower() for text in (facts.mandate.text, *earlier))
