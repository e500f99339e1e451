"""The gate as a team's settings file makes it, for trying calls and rules outside a run."""

import copy
from dataclasses import replace
from pathlib import Path

from decision_guards.guards.gate import Gate
from decision_guards.pipeline.callbacks import guards_of
from decision_guards.pipeline.settings import with_settings


def gate_without_decider(settings: Path | None) -> Gate:
    """The gate with the file's rules and declarations as they stand now. It asks no model, and stores nothing."""
    if settings is None:
        return Gate()
    options = with_settings({"settings": settings, "on_review": "refuse", "mode": "enforce"})
    gate = guards_of(None, {k: v for k, v in options.items() if k not in ("settings", "ledger", "decider")}).gate
    if gate is None:
        raise ValueError(f"{settings} turns the gate off, so there is nothing to judge by. Remove gate = false.")
    gate = copy.copy(gate)
    gate.setup = replace(gate.setup, decider=None)
    return gate
