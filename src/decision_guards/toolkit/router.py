"""ToolRouter: which tool a message calls for, if any."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from decision_guards.deciders.deciding import Decider
from decision_guards.formats.tools import specs_of
from decision_guards.toolkit.base import MASKER, positive
from decision_guards.toolkit.reader import Classification, Reader

NO_TOOL = {
    "answer_directly": "General knowledge that needs no tool",
    "clarify": "A request that is too vague to act on",
    "none": "Thanks, a greeting or something else that asks for nothing",
}
_MANY = 12


class Route(Classification):
    """What a ``ToolRouter`` picked."""

    @property
    def tool(self) -> str | None:
        """The chosen tool, if there is one and the choice is ``certain()``."""
        return self.choice if self.choice not in NO_TOOL and self.certain() else None


class ToolRouter(Reader[Route]):
    """A ``Reader`` that chooses one of ``tools``, or ``answer_directly``, ``clarify`` or ``none``.

    Args:
        criteria: By a tool's name, when to choose it. This takes the place of the tool's own description.
        limit: The characters kept of a tool's own description.
    """

    _id = "router.tool"
    _reading = Route

    def __init__(
        self,
        decider: Decider = None,
        tools: Iterable[Any] = (),
        *,
        criteria: Mapping[str, str] | None = None,
        limit: int = 200,
        questions: Mapping[str, Any] | None = None,
    ) -> None:
        specs, criteria = specs_of(tools), criteria or {}
        if not specs:
            raise ValueError("Give the tools to choose from: LangChain tools, functions or function schemas.")
        if taken := specs.keys() & NO_TOOL.keys():
            raise ValueError(f"{min(taken)!r} is the router's name for a choice of no tool. Rename that tool.")
        if unknown := criteria.keys() - specs.keys() - NO_TOOL.keys():
            raise ValueError(f"criteria= names {min(unknown)!r}, but the tools are {', '.join(specs)}.")
        if len(specs) > _MANY:
            cure = "Sort messages into a few lanes with Triage, and route among the tools of a lane."
            warnings.warn(f"Routing among {len(specs)} tools is unreliable if they overlap. {cure}", stacklevel=2)
        positive("limit", limit)
        own = {name: _shortened(MASKER.text(spec.description), limit) or None for name, spec in specs.items()}
        options, instructions = {**own, **NO_TOOL, **criteria}, "What does the message call for?"
        super().__init__(decider, options, instructions=instructions, questions=questions, catch_all="none")


def _shortened(text: str, limit: int) -> str:
    """By characters, not by words: some languages put no spaces between them."""
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit - 1].rstrip()}…"
