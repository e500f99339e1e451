"""Reading one message of the user's: what it orders, what it forbids and what it only asks about."""

import re
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from decision_guards.evidence.request import lexicon as say
from decision_guards.evidence.request.sentence import Clause, Mood, read_sentence, verb_forms

# What stands in quotes or fences is one token, so the words of a pasted text give no orders.
_QUOTED = (
    r"```.{0,20000}?```|`[^`\n]{1,2000}`"
    r"""|"[^"]{1,2000}"|(?<![\w'])'(?:[^'\n]|(?<=\w)'(?=\w)){1,2000}+'(?!\w)"""
)
_HELD_OUT = "\0"
_SENTENCE_END = r"(?<=[.!?])(?<!\b[ei]\.[ge]\.)\s+|\n+|(?<=[\u3002\uff01\uff1f])"
_PLAIN = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2014": ", ", _HELD_OUT: " "})

_DOCUMENT = 1500
_PASTED = (
    r"(?im)^(?:> |-{2,} ?(?:forwarded|original|begin)|begin forwarded|(?:from|subject|von|de): .*\n"
    r"(?:.*\n){0,3}?(?:to|subject|date|sent|betreff|from): )|(?:this|the following|the|his|her|their) "
    r"(?:e-?mail|mail|message|letter)[^\n:]{0,40}:\s"
)
_ABOUT_ITSELF = (
    r"(?i)\b(?:this|the) (?:e-?mail|message|communication|transmission|document)|intended recipient"
    r"|confidential|\bits contents\b|unsubscribe"
)
_DIRECT_BAN = r"(?i)(?:^|[:,;*-] |\b(?:please|but|and) )(?:do not|don't|never|you must not|must not|avoid)\b"

CACHED_CHARACTERS = 150_000
"""Reading takes some 35 bytes for each character, so the caches are bounded by size."""

REGRETS = "regret"
"""The verb of an order that is only implied: "I can't make it on Friday"."""


class Message(NamedTuple):
    text: str
    clauses: tuple[Clause, ...]
    is_english: bool

    @property
    def is_bare(self) -> bool:
        """It neither orders nor asks, as an answer to the agent's question does."""
        courtesy = re.fullmatch(say.COURTESY, self.text[:200], re.I)
        return not courtesy and all(clause.mood == "state" or clause.verb == REGRETS for clause in self.clauses)


@cached(LRUCache(CACHED_CHARACTERS, lambda message: len(message.text) + 100), lock=Lock())
def read_message(text: str, is_proposal: bool = False) -> Message:
    """In a proposal that the user accepted, "Shall I delete it?" counts as an order."""
    quotations: dict[str, str] = {}

    def hold_out(found: re.Match[str]) -> str:
        token = f"{_HELD_OUT}{len(quotations)}"
        quotations[token] = found[0]
        return f" {token} "

    prose = re.sub(_QUOTED, hold_out, text.translate(_PLAIN).replace("**", ""), flags=re.S)
    is_english = _is_english(prose)
    read = read_sentence if is_english else _read_foreign
    own, pasted = _own_and_pasted(prose)
    is_document = len(prose) > _DOCUMENT
    found = [(sentence, read(sentence, is_proposal)) for sentence in _sentences(own)]
    clauses = tuple(
        c for sentence, part in found for c in part if not is_document or _is_meant(c, sentence, quotations)
    )
    clauses += tuple(
        c for sentence in _sentences(pasted) for c in read(sentence, is_proposal) if _is_users(c, sentence)
    )
    if is_english and (regret := _regret(own, clauses)):
        clauses += (Clause("order", "cancel", REGRETS, re.findall(r"\0\d+|[\w#@'-]+(?:\.\w+)*", regret)),)
    for clause in clauses:
        clause.tokens = [quotations.get(token, token) for token in clause.tokens]
    return Message(text, clauses, is_english)


def _sentences(prose: str) -> list[str]:
    return list(filter(None, (" ".join(part.split()) for part in re.split(_SENTENCE_END, prose))))


def _own_and_pasted(prose: str) -> tuple[str, str]:
    """A mail or a quoted block starts at its headers or its marks. Where it ends cannot be told."""
    found = re.search(_PASTED, prose)
    return (prose[: found.start()], prose[found.start() :]) if found else (prose, "")


def _is_users(clause: Clause, sentence: str) -> bool:
    """After pasted text, the user's own ban names what it is about. A footer speaks of "this message"."""
    is_footer = sentence.startswith(">") or re.search(_ABOUT_ITSELF, sentence) or len(clause.tokens) < 2
    return clause.mood != "forbid" or not is_footer or bool(re.search(r"(?i)\b(?:yet|anything)\b", sentence))


def _is_meant(clause: Clause, sentence: str, quotations: dict[str, str]) -> bool:
    """A long text explains a good deal ("retry instead of dropping them"). Its bans open a clause, or name a path."""
    names_a_path = any(re.search(r"/|\w\.\w", quotations.get(token, token)) for token in clause.tokens[:4])
    is_direct = re.search(_DIRECT_BAN, sentence) and not re.match(r"//|/\*|#(?!#)|\|", sentence)
    return clause.mood != "forbid" or bool(is_direct) or names_a_path


def _regret(prose: str, clauses: tuple[Clause, ...]) -> str | None:
    """The words that say that something is unwanted, if the user leaves the cure to the agent."""
    if len(prose) > 600 or "question" in prose or any(clause.mood not in ("state", "order") for clause in clauses):
        return None
    for clause in clauses:
        asks_for_the_cure = clause.verb in ("update", "make") and not say.ABOUT_THE_SAME.isdisjoint(clause.tokens[-1:])
        if clause.act not in (None, "run") and not asks_for_the_cure:
            return None  # the user has named the cure, or wants something else
    return prose if any(re.search(rf"\b(?:{pattern})\b", prose, re.I) for pattern, *_ in say.REGRETS) else None


def _is_english(prose: str) -> bool:
    words = [word for word in re.findall(r"[^\s,.?!]+", prose[:4000].lower()) if word.replace("'", "").isalpha()]
    ours = sum(word in say.SMALL_WORDS or word in verb_forms() for word in words)
    theirs = sum(word in say.FOREIGN_SMALL_WORDS or not word.isascii() for word in words)
    return ours >= theirs + bool(theirs) and (ours * 6 >= len(words) or len(words) < 4)


def _read_foreign(sentence: str, is_proposal: bool) -> list[Clause]:
    """A sentence that we cannot read may order anything, so it is an order with an unknown verb."""
    lower = sentence.lower()
    tokens = re.findall(r"\0\d+|[\w*~./@-]+", re.sub(r"[\u2e80-\ud7ff]+", " ", sentence).rstrip("."))
    if re.search(say.FOREIGN_QUESTION, lower) and lower.endswith(("?", "\uff1f")) and not is_proposal:
        return [Clause("ask", tokens=tokens)]
    for act, verbs in say.FOREIGN_ENDINGS.items():
        if found := re.search(verbs, lower):
            # The "not" of "I do not need it, cancel it" belongs to the clause before.
            clause = re.split("[,;\uff0c\u3001]", lower[: found.start()])[-1] + lower[found.start() :]
            mood: Mood = "forbid" if re.search(say.FOREIGN_NOT, clause) else "order"
            return [Clause("order"), Clause(mood, act, act, tokens)]
    implied = [Clause("order", "cancel", REGRETS, tokens)] if re.search(say.FOREIGN_REGRET, lower) else []
    return [Clause("order", tokens=tokens), *implied]
