"""Whether a call is about the thing, the person and the sum that were meant."""

from decision_guards.evidence.calls.reading import Call
from decision_guards.policy.holds import Hold, Situation


def mismatches(call: Call, situation: Situation) -> list[Hold]:
    """The holds that the journal's values and effects put on a call that is no plain read."""
    return []


def facts_about(call: Call, situation: Situation) -> list[str]:
    """What the journal knows about the call, as short sentences for a decider and a reviewer."""
    return []
