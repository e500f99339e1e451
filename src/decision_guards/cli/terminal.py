"""Printing to a terminal, where text from users and tools must stay text."""

import re

from rich.console import Console
from rich.text import Text

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"allow": "green", "accept": "green", "block": "red", "stop": "red", "unrepairable": "red"}


def plain(value: object, style: str = "", limit: int | None = None) -> Text:
    """The value with its control characters spelt out. With a limit, on one line of that length at most."""
    text = str(value) if limit is None else " ".join(str(value).split())
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    return Text(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], text), style)


def action(name: str) -> Text:
    """A verdict's action, in its colour."""
    return plain(name, f"bold {_COLOURS.get(name, 'yellow')}")


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 call" and "2 calls"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
