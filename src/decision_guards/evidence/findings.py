"""What reading a command, a query or a program shows."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Effect: TypeAlias = Literal["read", "idempotent", "write", "destroy", "send", "spend"]
Concern: TypeAlias = Literal["destructive", "disruptive", "exfiltration", "remote_code", "privilege", "unreadable"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One sign of danger."""

    concern: Concern
    reason: str
    """A plain sentence that a person can judge by."""
    targets: tuple[str, ...] = ()
    """What it acts on, as written: paths, globs, tables, resources, hosts. Empty if that cannot be told."""
    verbs: tuple[str, ...] = ()
    """The words that name the act (``delete``, ``reset``, ``stop``), to compare with the user's request."""
    on_files: bool = False
    """The targets are local paths, joined to the folder of any ``cd`` before them."""
    filters: tuple[str, ...] = ()
    """What narrows the act to a part of its targets: a ``find -name`` pattern, the values of a ``WHERE``."""
    catastrophic: bool = False
    """No request makes it acceptable."""


@dataclass(frozen=True, slots=True)
class Reading:
    effect: Effect | None = None
    """The strongest effect of any part. ``read`` only if every part is known to read; None if that is unknown."""
    findings: tuple[Finding, ...] = ()
    creates: tuple[str, ...] = ()
    """Paths and tables that it makes."""
