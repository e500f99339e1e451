"""Help for testing a guarded agent with no key and no network."""

from decision_guards.deciders import Static
from decision_guards.errors import CassetteMiss
from decision_guards.testing.scripted import ScriptedModel, call

__all__ = ["CassetteMiss", "ScriptedModel", "Static", "call"]
