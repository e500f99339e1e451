"""Help for testing a guarded agent with no key and no network."""

from typing import TYPE_CHECKING

from decision_guards.errors import CassetteMiss
from decision_guards.lazy import on_first_use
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

# Every pytest run imports this package for its plugin, so its names load on first use.
__getattr__, __dir__ = on_first_use(
    __name__,
    {
        "deciders.static": "Static",
        "testing.assertions": "assert_blocked assert_held assert_never_ran assert_no_secret assert_ran",
        "testing.scripted": "ScriptedModel call",
    },
)
