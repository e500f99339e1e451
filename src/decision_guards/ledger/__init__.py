"""Stored verdicts, labels and reviews, in SQLite or PostgreSQL."""

from decision_guards.ledger.database import LedgerError
from decision_guards.ledger.store import Ledger

__all__ = ["Ledger", "LedgerError"]
