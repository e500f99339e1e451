"""Finding and masking credentials in text, nested data and exceptions."""

from decision_guards.evidence.secrets.masker import Masker, has_mask

__all__ = ["Masker", "has_mask"]
