"""One line that makes a LangGraph agent safe to leave alone: ``with_decision_guards(agent)``."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decision_guards.graph.coverage import coverage
    from decision_guards.graph.middleware import DecisionGuardsMiddleware
    from decision_guards.graph.nodes import AgentAdapter
    from decision_guards.graph.wrap import with_decision_guards
    from decision_guards.guards.confidence import ConfidencePolicy
    from decision_guards.guards.failures import FailureClassifier
    from decision_guards.guards.gate import Gate
    from decision_guards.guards.loops import LoopDetector
    from decision_guards.guards.output import OutputJudge
    from decision_guards.guards.reflection import ReflectionJudge
    from decision_guards.guards.repair import ToolRepairer
    from decision_guards.guards.rules import Rule
    from decision_guards.guards.stamps import stop_reason, verdicts
    from decision_guards.verdict import Verdict

__all__ = [
    "AgentAdapter",
    "ConfidencePolicy",
    "DecisionGuardsMiddleware",
    "FailureClassifier",
    "Gate",
    "LoopDetector",
    "OutputJudge",
    "ReflectionJudge",
    "Rule",
    "ToolRepairer",
    "Verdict",
    "coverage",
    "stop_reason",
    "verdicts",
    "with_decision_guards",
]

# Names load on first use, so that the command and a lone guard do not pay for importing LangGraph.
_HOMES = {
    "AgentAdapter": "graph.nodes",
    "ConfidencePolicy": "guards.confidence",
    "DecisionGuardsMiddleware": "graph.middleware",
    "FailureClassifier": "guards.failures",
    "Gate": "guards.gate",
    "LoopDetector": "guards.loops",
    "OutputJudge": "guards.output",
    "ReflectionJudge": "guards.reflection",
    "Rule": "guards.rules",
    "ToolRepairer": "guards.repair",
    "Verdict": "verdict",
    "coverage": "graph.coverage",
    "stop_reason": "guards.stamps",
    "verdicts": "guards.stamps",
    "with_decision_guards": "graph.wrap",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
