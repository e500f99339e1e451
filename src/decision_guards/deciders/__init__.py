"""Models that answer typed questions. Each is a LangChain ``BaseDecisionModel``."""

from decision_guards.deciders.static import Static
from decision_guards.errors import DeciderError

__all__ = ["DeciderError", "Static"]
