"""Decisions beyond guarding: whatever picks from a closed set can be a question instead of an LLM call."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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

_HOMES = {
    "ArgumentResolver": "toolkit.arguments",
    "DecisionState": "toolkit.state",
    "QualityJudge": "guards.quality",
    "Reader": "toolkit.reader",
    "Reranker": "toolkit.reranker",
    "StructuredStateLoop": "toolkit.loop",
    "ToolRouter": "toolkit.router",
    "Triage": "toolkit.triage",
    "add_decide_tool": "toolkit.tool",
    "decide_tool": "toolkit.tool",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"decision_guards.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
