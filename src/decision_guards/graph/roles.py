"""Learning which nodes of a graph built by hand are a model's, by seeing them reply.

A graph's shape allows only a guess, and a guess alone never changes what a node is given or sends its words back.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage

from decision_guards.formats.provider_calls import provider_calls
from decision_guards.pipeline.calls import unanswered
from decision_guards.run.stamps import stamp_of

_RECENT_MESSAGES = 50


@dataclass
class NodeRole:
    node: str
    is_guessed: bool
    """Its place in the graph suggests a model."""
    is_seen: bool = False
    """It has made a model's reply, or is guessed and plainly holds a model."""
    uses_own_client: bool = False
    """It has made calls without a LangChain model, so no callback shows when its model runs."""

    def is_known(self, history: Sequence[BaseMessage]) -> bool:
        """Replies are stamped with their node, so what one process has seen in a thread, every other knows too."""
        recent = history[-_RECENT_MESSAGES:]
        self.is_seen = self.is_seen or any(stamp_of(message).get("node") == self.node for message in recent)
        return self.is_seen

    def made(self, reply: AIMessage, new: Sequence[BaseMessage], saw_model: bool) -> bool:
        """Whether the reply, one of the node's ``new`` messages, is its model's and has yet to be judged."""
        if "step" in stamp_of(reply):
            return False
        if unanswered(reply, new) or provider_calls(reply):
            self.is_seen, self.uses_own_client = True, not saw_model
            return True
        self.is_seen |= saw_model and self.is_guessed
        return self.is_seen and (saw_model or self.uses_own_client)
