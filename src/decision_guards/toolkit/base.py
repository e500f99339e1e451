"""What the components share: asking about masked state, and finding the user's words."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from langchain_core.decisions import BaseDecisionModel, ClassifierResponse, Question
from langchain_core.messages import BaseMessage
from langchain_core.runnables.config import RunnableConfig, ensure_config, var_child_runnable_config

from decision_guards.deciders.asking import Ask
from decision_guards.evidence.request.answers import answer_to, is_proposal
from decision_guards.evidence.secrets import Masker
from decision_guards.formats.jsontext import plain
from decision_guards.formats.messages import as_messages
from decision_guards.run.stamps import from_user
from decision_guards.steps import Steps

MASKER = Masker()
_ROLES = ("user", "human", "assistant", "ai", "system", "developer", "tool", "function")


def ask(decider: BaseDecisionModel, state: Any, questions: Mapping[str, Question]) -> Steps[ClassifierResponse]:
    """Ask the questions about a masked copy of the state."""
    response: ClassifierResponse = yield Ask(decider, MASKER.data(plain(state)), questions)
    return response


@contextmanager
def under(config: RunnableConfig | None) -> Iterator[None]:
    """Hand the caller's config to the decider. A component has no run of its own, so tracers get masked state only."""
    token = var_child_runnable_config.set(ensure_config(config))
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _conversation_in(given: Any) -> list[BaseMessage] | None:
    """The messages of a graph's state, a list or a single message. None if it is other data."""
    held = given.get("messages") if isinstance(given, Mapping) else getattr(given, "messages", None)
    if held is None:
        items = given if isinstance(given, list) else [given]
        return as_messages(items) if items and all(map(_is_message, items)) else None
    items = list(held) if isinstance(held, list | tuple) and not _is_message(held) else [held]
    return as_messages(items) if not items or any(isinstance(i, str) or _is_message(i) for i in items) else None


def _is_message(item: Any) -> bool:
    """A record of the user's own may have a role too, such as ``{"name": "Ann", "role": "user"}``."""
    if isinstance(item, BaseMessage):
        return True
    if isinstance(item, tuple | list):
        return len(item) == 2 and item[0] in _ROLES
    fields = item if isinstance(item, Mapping) else getattr(item, "__dict__", {})
    return fields.get("role", fields.get("type")) in _ROLES and ("content" in fields or "tool_calls" in fields)


def subject_of(given: Any) -> Any:
    """From a conversation, the user's latest words. Any other data stands for itself.

    A yes or a no says nothing alone, so it comes with the request that it follows.
    """
    if (messages := _conversation_in(given)) is None:
        return given
    words: list[str] = []
    proposal = ""
    for message in messages:
        if message.type == "ai":
            proposal = message.text
        elif from_user(message):
            answer = answer_to(proposal, message.text)  # "Cancel my order" is a no only if something was asked
            follows = not proposal or answer == "yes" or (answer == "no" and is_proposal(proposal))
            words, proposal = [*words, message.text] if follows else [message.text], ""
    return "\n".join(words)


def fraction(name: str, value: float) -> float:
    """The value of this parameter, if it is a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError(f"{name}= takes a number from 0 to 1, not {value!r:.40}.")
    return value


def positive(name: str, value: int) -> int:
    """The value of this parameter, if it is a whole number from 1."""
    if type(value) is not int or value < 1:
        raise ValueError(f"{name}= takes a whole number from 1, not {value!r:.40}.")
    return value
