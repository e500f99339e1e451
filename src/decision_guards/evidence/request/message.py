"""Reading one message of the user's: what it orders, what it forbids and what it only asks about."""

import re
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from decision_guards.evidence.request import english as say
from decision_guards.evidence.request import other_languages as other
from decision_guards.evidence.request.envelopes import unwrapped
from decision_guards.evidence.request.sentence import Clause, read_sentence, verb_forms
from decision_guards.evidence.verbs import Act

# What stands in quotes or fences is one token, so the words of a pasted text give no orders.
_QUOTED = (
    r"```.{0,20000}?```|`[^`\n]{1,2000}`"
    r"""|"[^"]{1,2000}"|(?<![\w'])'(?:[^'\n]|(?<=\w)'(?=\w)){1,2000}+'(?!\w)"""
)
_HELD_OUT = "\0"
_SENTENCE_END = r"(?<=[.!?])(?<!\b[ei]\.[ge]\.)\s+(?!and the )|\n+|(?<=[\u3002\uff01\uff1f])"
_PLAIN = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2014": ", ", _HELD_OUT: " "})
_SHARED = other.SMALL_WORDS | {"a", "no", "me", "in", "so", "do", "as", "an", "am"}
_OUTWARD: tuple[Act, ...] = ("send", "spend")
_DOCUMENT = 1500
"""A text of more characters explains a good deal ("retry instead of dropping them"), and forbids only outright."""
# The footer of a pasted mail forbids the agent nothing.
_FOOTER = r"(?i)^>|\bthis (?:e-?mail|message|communication)\b(?! yet)|intended recipient"

UNKNOWN_VERB = "?"
"""The verb of an order in a language of which nothing is known."""
CACHED_CHARACTERS = 150_000
"""Reading takes some 35 bytes for each character, so the caches are bounded by size."""


class Message(NamedTuple):
    """A text, cut into clauses."""

    text: str
    clauses: tuple[Clause, ...]
    is_english: bool

    @property
    def is_bare(self) -> bool:
        """It says something, and neither orders nor asks, as an answer to the agent's question does."""
        is_courtesy = say.COURTESY.issuperset(re.findall(r"\w+", self.text[:200].lower()))
        return not is_courtesy and all(clause.mood == "state" for clause in self.clauses)


@cached(LRUCache(CACHED_CHARACTERS, lambda message: len(message.text) + 100), lock=Lock())
def read_message(text: str, is_proposal: bool = False) -> Message:
    """In a proposal that the user accepted, "Shall I delete it?" counts as an order."""
    quotations: dict[str, str] = {}

    def hold_out(found: re.Match[str]) -> str:
        token = f"{_HELD_OUT}{len(quotations)}"
        quotations[token] = found[0]
        return f" {token} "

    prose = re.sub(_QUOTED, hold_out, unwrapped(text).translate(_PLAIN).replace("**", ""), flags=re.S)
    in_english, clauses, before = is_english(prose[:4000]), [], 0
    for sentence in sentences_of(prose):
        read = read_sentence if is_english(sentence, in_english) else _read_foreign
        for clause in read(sentence, is_proposal):
            clause.tokens = [quotations.get(token, token) for token in clause.tokens]
            is_explanation = clause.is_aside and len(prose) > _DOCUMENT and not clause.phrase.names
            if clause.mood != "forbid" or not (is_explanation or (before > 200 and re.search(_FOOTER, sentence))):
                clauses.append(clause)
        before += len(sentence)
    return Message(text, tuple(_in_context(clauses)), in_english)


def sentences_of(prose: str) -> list[str]:
    """Each sentence or line, with single spaces."""
    return list(filter(None, (" ".join(part.split()) for part in re.split(_SENTENCE_END, prose))))


def is_english(prose: str, if_unsure: bool | None = None) -> bool:
    """A sentence is in the language of its message, unless it plainly is not."""
    words = [word for word in re.findall(r"[¿¡]|[^\s,.?!。、，？！]+", prose.lower()) if _is_word(word)]
    theirs = sum(word in other.SMALL_WORDS or not word.isascii() for word in words)
    ours = sum(word in say.SMALL_WORDS or word in verb_forms() for word in words if word not in _SHARED)
    if if_unsure is None:
        return ours >= theirs + bool(theirs) and (ours * 8 >= len(words) or len(words) < 3)
    return theirs < max(ours, 1) + 2 if if_unsure else not theirs and ours * 2 >= len(words) > 2 and ours > 2


def _is_word(token: str) -> bool:
    """No number, path or symbol. In a script with no spaces, a whole phrase with its ids is one token."""
    return token in "¿¡" or token.replace("'", "").isalpha() or any(c.isalpha() and not c.isascii() for c in token)


def _read_foreign(sentence: str, is_proposal: bool) -> list[Clause]:
    """A sentence that we cannot read may order anything, so it is an order with an unknown verb."""
    lower = sentence.lower()
    tokens = re.findall(r"\0\d+|[\w*~./@-]+", re.sub(r"[\u0e00-\u0e7f\u2e80-\ud7ff]+", " ", sentence).rstrip("."))
    is_known = not other.SMALL_WORDS.isdisjoint(lower.split()) or re.search(other.SCRIPTS, lower)
    # In a language of which nothing is known, any question may be a mere question.
    asks = not is_proposal and (re.search(other.QUESTION, lower) or (not is_known and lower.endswith(("?", "؟"))))
    clauses = [Clause("ask" if asks else "order", None, "" if is_known else UNKNOWN_VERB, tokens, is_english=False)]
    # The "not" of "I do not need it, cancel it" belongs to the clause before.
    for piece in re.split(r"[,;\uff0c\u3001] ?(?!\d)", lower):
        act = next((act for act, verbs in other.ACTS.items() if re.search(verbs, piece)), None)
        if act and re.search(other.NOT, piece):
            clauses.append(Clause("forbid", act, act, tokens, is_english=False))
        elif act and not (asks and re.search(other.QUESTION, piece)):
            clauses.append(Clause("order", act, act, tokens, is_english=False))
    if len(clauses) == 1 and re.search(other.DO_NOT, lower):  # we cannot tell what it forbids, so it may be these
        return [Clause("forbid", act, act, tokens, is_english=False) for act in _OUTWARD]
    if len(clauses) > 1 and all(clause.mood == "forbid" for clause in clauses[1:]) and not asks:
        return clauses[1:]
    for clause in clauses:
        clause.is_aside = clause.mood == "order" and (
            lower.endswith(("?", "\uff1f")) or len(lower.encode(errors="replace")) < 20
        )
    return clauses


def _in_context(clauses: list[Clause]) -> list[Clause]:
    """Beside a question for information, a greeting or a further question in another language is no order."""
    asks = any(clause.mood == "ask" and not clause.is_english for clause in clauses)
    return [c for c in clauses if not (asks and c.mood == "order" and c.is_aside)]
