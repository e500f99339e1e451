"""Help for testing a guarded agent with no key and no network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from decision_guards.errors import CassetteMiss
from decision_guards.testing.cassettes import cassette

if TYPE_CHECKING:
    from decision_guards.deciders.static import Static
    from decision_guards.testing.assertions import (
        assert_blocked,
        assert_held,
        assert_never_ran,
        assert_no_secret,
        assert_ran,
    )
    from decision_guards.testing.scripted import ScriptedModel, call

__all__ = [
    "CassetteMiss",
    "ScriptedModel",
    "Static",
    "assert_blocked",
    "assert_held",
    "assert_never_ran",
    "assert_no_secret",
    "assert_ran",
    "call",
    "cassette",
]


def __getattr__(name: str) -> Any:
    """Names load on first use, because every pytest run imports this package for its plugin."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "deciders" if name == "Static" else "testing.assertions" if "assert" in name else "testing.scripted"
    return getattr(import_module(f"decision_guards.{home}"), name)


def __dir__() -> list[str]:
    return __all__
