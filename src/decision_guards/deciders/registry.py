"""Choosing a decider by text."""

from langchain_core.decisions import BaseDecisionModel


def resolve(decider: BaseDecisionModel | str | None) -> BaseDecisionModel | None:
    if decider is None or isinstance(decider, BaseDecisionModel):
        return decider
    raise TypeError(f"decider= takes a BaseDecisionModel or None, not {type(decider).__name__}.")
