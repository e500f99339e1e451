"""Models that answer typed questions, each a LangChain ``BaseDecisionModel``, and tools for working with questions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from decision_guards.errors import DeciderError

if TYPE_CHECKING:
    from decision_guards.deciders.cache import Cached
    from decision_guards.deciders.chat import ChatDecider
    from decision_guards.deciders.deciding import Batch, adecide, confidence, decide, strength
    from decision_guards.deciders.linting import lint
    from decision_guards.deciders.local import Local
    from decision_guards.deciders.policy import (
        ChoiceRule,
        NoulRule,
        Policy,
        PolicyAnswerError,
        PolicyDefinitionError,
        ScoreRule,
    )
    from decision_guards.deciders.registry import register, resolve
    from decision_guards.deciders.static import Static
    from decision_guards.deciders.system_one import SystemOne

__all__ = [
    "Batch",
    "Cached",
    "ChatDecider",
    "ChoiceRule",
    "DeciderError",
    "Local",
    "NoulRule",
    "Policy",
    "PolicyAnswerError",
    "PolicyDefinitionError",
    "ScoreRule",
    "Static",
    "SystemOne",
    "adecide",
    "confidence",
    "decide",
    "lint",
    "register",
    "resolve",
    "strength",
]

# Every guard imports this package, so its names load on first use.
_MODULES = {
    "cache": ("Cached",),
    "chat": ("ChatDecider",),
    "deciding": ("Batch", "adecide", "confidence", "decide", "strength"),
    "linting": ("lint",),
    "local": ("Local",),
    "policy": ("ChoiceRule", "NoulRule", "Policy", "PolicyAnswerError", "PolicyDefinitionError", "ScoreRule"),
    "registry": ("register", "resolve"),
    "static": ("Static",),
    "system_one": ("SystemOne",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
