"""Decisions beyond guarding: whatever picks from a closed set can be a question instead of an LLM call."""

from typing import TYPE_CHECKING

from decision_guards.lazy import on_first_use

if TYPE_CHECKING:
    from decision_guards.guards.quality import QualityJudge
    from decision_guards.toolkit.arguments import ArgumentResolver
    from decision_guards.toolkit.loop import StructuredStateLoop
    from decision_guards.toolkit.reader import Reader
    from decision_guards.toolkit.reranker import Reranker
    from decision_guards.toolkit.router import ToolRouter
    from decision_guards.toolkit.state import DecisionState
    from decision_guards.toolkit.tool import add_decide_tool, decide_tool
    from decision_guards.toolkit.triage import Triage

__all__ = [
    "ArgumentResolver",
    "DecisionState",
    "QualityJudge",
    "Reader",
    "Reranker",
    "StructuredStateLoop",
    "ToolRouter",
    "Triage",
    "add_decide_tool",
    "decide_tool",
]

__getattr__, __dir__ = on_first_use(
    __name__,
    {
        "guards.quality": "QualityJudge",
        "toolkit.arguments": "ArgumentResolver",
        "toolkit.loop": "StructuredStateLoop",
        "toolkit.reader": "Reader",
        "toolkit.reranker": "Reranker",
        "toolkit.router": "ToolRouter",
        "toolkit.state": "DecisionState",
        "toolkit.tool": "add_decide_tool decide_tool",
        "toolkit.triage": "Triage",
    },
)
