"""What a clause acts on: "the old logs in /var/log/app"."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from decision_guards.evidence.request import english as say
from decision_guards.evidence.verbs import KINDS, Act
from decision_guards.evidence.words import stems_of, wordset

ASIDE = ";"
"""Sets off words that were brought in from another clause."""

_QUOTES = "'\"`"
_NAME = r"[/*@]|\.[a-z]|\w_\w|[a-z]-?\d"
# The object of these verbs stays, and what is in it goes.
EMPTYING = wordset("empty clear clear_out wipe purge truncate")
_TIDYING = wordset("clean clean_up tidy_up cleanup free_up dedupe deduplicate")


def kin(words: Iterable[str]) -> set[str]:
    """The words, with the other names for the same kinds of thing."""
    own = set(words)
    return own.union(*(kind for kind in KINDS if kind & own))


def mentions(text: str, value: str) -> bool:
    """Whether the value stands in the text as a whole, in any case."""
    text, value = text.lower(), value.lower().strip().lstrip("#")
    at = text.find(value) if value else -1
    while at >= 0:
        before, after = text[max(at - 1, 0) : at], text[at + len(value) : at + len(value) + 2]
        if not re.match(r"[\w-]", before, re.A) and not re.match(r"[\w-]|[./]\w", after, re.A):
            return True
        at = text.find(value, at + 1)
    return False


def telling(tokens: Iterable[str]) -> set[str]:
    """The words that say which thing is meant."""
    return stems_of(" ".join(token for token in tokens if token not in say.SMALL_WORDS)) - say.GENERIC


class Phrase:
    def __init__(self, tokens: Sequence[str], verb: str = "") -> None:
        self.verb = verb
        self.tokens = [token.strip(_QUOTES).lower() or token for token in tokens]
        self.text = " ".join(self.tokens)
        self._quoted = {bare for bare, token in zip(self.tokens, tokens, strict=True) if token[0] in _QUOTES}

    @cached_property
    def words(self) -> set[str]:
        return telling(self.tokens)

    @cached_property
    def stems(self) -> set[str]:
        """All its words, with the verb."""
        return stems_of(f"{self.verb} {self.text}")

    @cached_property
    def names(self) -> set[str]:
        """Paths, addresses, identifiers and quotations."""
        return self._quoted | {token for token in self.tokens if token != "*" and re.search(_NAME, token)}

    @cached_property
    def is_selective(self) -> bool:
        """It means only some things of a kind: "the old ones", "those that failed"."""
        return "that" in self.tokens[1:-1] or not say.SELECTORS.isdisjoint(self.tokens)

    @property
    def is_total(self) -> bool:
        return (self.verb in EMPTYING or not say.EVERYTHING.isdisjoint(self.tokens)) and not self.is_selective

    @property
    def is_tidying(self) -> bool:
        """To clean up a thing is not to delete it whole."""
        return self.verb in _TIDYING

    @cached_property
    def is_plural(self) -> bool:
        several = not say.EVERYTHING.union(("and", ",", "them", "both", "any")).isdisjoint(self.tokens)
        return several or self.is_total or any(token.endswith("s") and len(token) > 3 for token in self.tokens)

    @property
    def things(self) -> list[str]:
        """The tokens that name what is acted on."""
        return self._roles[0]

    @property
    def places(self) -> list[str]:
        """The tokens that only say where it lies."""
        return self._roles[1]

    @cached_property
    def _roles(self) -> tuple[list[str], list[str]]:
        things: list[str] = []
        places: list[str] = []
        first = current = places if self.is_tidying or self.verb in ("empty", "clear_out", "clean_out") else things
        for at, (token, following) in enumerate(pairwise([*self.tokens, ""])):
            if token in say.PLACES:
                is_quantity = token == "of" and self.tokens[at - 1] in say.DETERMINERS and not things
                current = current if is_quantity or (token == "of" and not at) else places
            elif token in say.CONDITIONS - {"as", "if", "before"}:
                current = []
            elif token == ASIDE or (token in ("and", "including") and following in say.DETERMINERS):
                current = first
            elif token not in say.SMALL_WORDS:
                current.append(token)
        return things, places

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {token: at for at, token in reversed(list(enumerate(self.tokens)))}

    def neighbours(self, token: str) -> set[str]:
        at = self._positions[token]
        return {*self.tokens[max(at - 1, 0) : at + 2]} - {token}

    def means_all_of(self, thing: str) -> bool:
        """All of ``reports`` is meant by "the reports" and "the old reports folder", but not by "the old reports"."""
        if thing in self.names or self.neighbours(thing) & (say.CONTAINERS | {"named", "called"}):
            return True
        listed = self.neighbours(thing) <= say.SMALL_WORDS and "that" not in self.neighbours(thing)
        return thing not in say.GENERIC - {"data"} and listed and not self.is_selective


class Said(NamedTuple):
    """An order or a prohibition."""

    turn: int
    act: Act | None
    verb: str
    phrase: Phrase
    is_english: bool = True
    is_unclear: bool = False
    """It is a ban whose scope or condition only the agent can judge."""

    @property
    def is_go_ahead(self) -> bool:
        """It points back to what was said before: "go ahead", "try again"."""
        return self.act in ("run", None) and not self.phrase.words
