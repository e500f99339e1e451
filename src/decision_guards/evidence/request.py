"""Reading a user's message as clauses: what it orders, what it forbids and what it only asks about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple, TypeAlias

from decision_guards.evidence import phrases as say
from decision_guards.evidence.verbs import FAMILIES, Act, tool_verbs
from decision_guards.evidence.words import singular

Mood: TypeAlias = Literal["order", "forbid", "ask", "state", "retract"]
_Form: TypeAlias = Literal["base", "ing", "ed"]

# What stands in quotes or fences is one token, so the words of a pasted text give no orders.
_QUOTED = r"""```.{0,20000}?```|`[^`\n]{1,2000}`|"[^"]{1,2000}"|(?<![\w'])'(?:[^'\n]|(?<=\w)'(?=\w)){1,2000}'(?!\w)"""
_HELD_OUT = "\0"
_SENTENCE_END = r"(?<=[.!?])(?<!\b[ei]\.[ge]\.)\s+|\n+|(?<=[\u3002\uff01\uff1f])"
_TOKEN = r"[,;()]|:(?!\S)|[^\s,;()]+?(?=[.!?:]{0,9}(?:[\s,;()]|$))"
_PLAIN_QUOTES = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2014": ", ", "\0": " "})


@dataclass(slots=True)
class Clause:
    mood: Mood
    act: Act | None = None
    """None for a verb that the tables do not know."""
    verb: str = ""
    tokens: list[str] = field(default_factory=list)
    """What it acts on, as written. A path or a quotation is one token."""
    replaces: bool = False
    """With "only" or "instead", it takes the place of earlier orders for the same act."""


class Message(NamedTuple):
    text: str
    clauses: tuple[Clause, ...]
    is_english: bool


@lru_cache(512)
def read_message(text: str, is_proposal: bool = False) -> Message:
    """In a proposal that the user accepted, "Shall I delete it?" counts as an order."""
    quotations: list[str] = []

    def hold_out(found: re.Match[str]) -> str:
        quotations.append(found[0])
        return f" {_HELD_OUT}{len(quotations) - 1} "

    prose = re.sub(_QUOTED, hold_out, text.translate(_PLAIN_QUOTES), flags=re.S)
    english = _is_english(prose)
    clauses: list[Clause] = []
    for sentence in filter(None, map(str.strip, re.split(_SENTENCE_END, prose))):
        clauses += _english(sentence, is_proposal) if english else _foreign(sentence, is_proposal)
    for clause in clauses:
        clause.tokens = [quotations[int(t[1:])] if t[0] == _HELD_OUT else t for t in clause.tokens]
    return Message(text, tuple(clauses), english)


def _is_english(prose: str) -> bool:
    words = [word for word in re.findall(r"[^\s,.?!]+", prose[:4000].lower()) if word.replace("'", "").isalpha()]
    ours = sum(word in say.SMALL_WORDS or word in _verbs() for word in words)
    theirs = sum(word in say.FOREIGN_SMALL_WORDS or not word.isascii() for word in words)
    return ours > theirs and ours * 6 >= len(words)


def _foreign(sentence: str, is_proposal: bool) -> list[Clause]:
    lower = sentence.lower()
    tokens = re.findall(r"\0\d+|[\w*~./@-]*[\w*/]", re.sub(r"[\u2e80-\ud7ff]+", " ", sentence))
    if re.search(say.FOREIGN_QUESTION, lower) and lower.endswith(("?", "\uff1f")) and not is_proposal:
        return [Clause("ask", tokens=tokens)]
    if re.search(say.FOREIGN_DELETE, lower):
        return [
            Clause("forbid" if re.search(say.FOREIGN_NOT, lower) else "order", "delete", "delete", tokens),
            Clause("order"),
        ]
    return [Clause("order", tokens=tokens)]


def _english(sentence: str, is_proposal: bool) -> Iterator[Clause]:
    if retraction := re.match(say.RETRACTION, sentence, re.I):
        yield Clause("retract")
        sentence = sentence[retraction.end() :]
    for pattern, word in _rewrites():
        sentence = pattern.sub(word, sentence)
    tokens = [token for token in re.findall(_TOKEN, sentence) if token.strip(".!?") or token == "."]
    clauses = _Sentence(tokens, is_proposal).read()
    if sentence.endswith("?") and all(clause.mood == "state" for clause in clauses):
        yield Clause("ask" if len(tokens) > 1 else "state")
    for clause, following in zip(clauses[-2::-1], clauses[:0:-1], strict=True):
        if clause.verb and clause.mood == following.mood and set(clause.tokens) <= say.BREAKS:
            clause.tokens = following.tokens  # "stop and remove the container"
    replaces = not {"only", "instead"}.isdisjoint(map(str.lower, tokens))
    for clause in clauses:
        clause.replaces = replaces
        if clause.tokens or clause.mood != "state":
            yield clause
            yield from _by_noun(clause)


def _by_noun(clause: Clause) -> Iterator[Clause]:
    """The act in "process the refund" or "get me a booking"."""
    words = [token.lower() for token in clause.tokens[:6]]
    takes = clause.act in (None, "run", "create") or (clause.verb in ("get", "give_me") and "a" in words[:2])
    if clause.mood in ("order", "forbid") and takes and clause.verb not in ("draft", "keep", "prepare"):
        for word in filter(say.ACT_NOUNS.__contains__, map(singular, words)):
            yield Clause(clause.mood, say.ACT_NOUNS[word], word, clause.tokens)


class _Sentence:
    """Walks through a sentence, starting a clause at each verb that stands where an order's verb would."""

    def __init__(self, tokens: list[str], is_proposal: bool) -> None:
        self.tokens, self.words = tokens, [token.lower() for token in tokens]
        self.is_proposal = is_proposal
        self.clauses = [Clause("state")]
        self.mood: Mood = "order"
        """The mood that a verb would take here."""
        self.previous = ""
        """The last word that counts; empty at the start."""
        self.hypothetical = False
        """In "How do I find and delete them?" even the verb after "and" is no order."""

    def read(self) -> list[Clause]:
        at = 0
        while at < len(self.words):
            word = self.words[at]
            used = 0 if self._marker(at) else self._verb(at)
            if not used:
                self.clauses[-1].tokens.append(self.tokens[at])
            if used or not (
                word in say.FILLERS or (word.endswith("ly") and word not in _verbs()) or word in "*•1.2.3."
            ):
                self.previous = word
            at += used or 1
        return self.clauses

    @property
    def _at_start(self) -> bool:
        return not self.previous or self.previous in say.BREAKS

    def _ahead(self, at: int, count: int = 1) -> list[str]:
        return self.words[at + 1 : at + 1 + count] or [""]

    def _marker(self, at: int) -> bool:
        """Take in a word that changes the mood of what follows it."""
        word, clause = self.words[at], self.clauses[-1]
        if word in say.BREAKS:
            in_list = self.mood == "forbid" and (word in ("or", "nor") or (clause.verb != "" and not clause.tokens))
            if word == "but" and {"all", "everything", "anything"} & set(self.words[max(at - 4, 0) : at]):
                self._exception(at)
            self.mood = "forbid" if in_list else "ask" if self.hypothetical and word != "then" else "order"
        elif word == "please":
            self.mood = "order" if self._at_start or self.mood == "state" else self.mood
        elif word == "except" or (word == "not" and self._at_start and clause.mood == "order" and clause.verb):
            self._exception(at)
        elif self.mood != "ask" and self._prohibits(at):
            self.mood = "forbid"
            self.words[at] = "never"
        elif self._asks(at):
            self._ask(at)
        elif word in say.CONDITIONS or word in say.NEGATIONS or word in ("don't", "saying", "says", "said"):
            self.mood = "state" if self.mood == "order" else self.mood
        else:
            return False
        return True

    def _exception(self, at: int) -> None:
        clause = self.clauses[-1]
        if self._ahead(at)[0] in _verbs() or self._ahead(at)[0] in say.PROHIBITIONS | say.SPARING | {"do"}:
            self.mood = "forbid" if self.words[at] != "but" and clause.mood == "order" else self.mood
            self.previous = ","
        elif clause.mood in ("order", "forbid"):
            self.clauses.append(Clause("order" if clause.mood == "forbid" else "forbid", clause.act, clause.verb))

    def _prohibits(self, at: int) -> bool:
        word = self.words[at]
        if word == "not":
            opens = at < 2 or self.words[at - 2] in say.BREAKS | say.FILLERS | {"please"}
            return (self.previous == "do" and opens) or self._ahead(at) == ["be"]
        if word in ("shouldn't", "mustn't"):
            return self._ahead(at) == ["be"]
        return word in say.PROHIBITIONS and (word != "don't" or self._at_start or self.previous == "please")

    def _asks(self, at: int) -> bool:
        word, clause = self.words[at], self.clauses[-1]
        if self.is_proposal:
            return False
        opens = not self.previous or (self._at_start and clause.act in (None, "read"))
        if word in say.QUESTION_WORDS:
            return opens or clause.act == "read" or clause.mood == "state"
        subject = self._ahead(at)[0]
        if word in ("do", "have"):  # "Do the dishes" and "Have it sent" are orders
            return opens and subject in ("i", "we", "you", "they", "any")
        if word == "when":
            return opens and subject in say.AUXILIARIES
        inverted = not self.previous or subject in say.DETERMINERS or subject in ("i", "we", "there")
        return word in say.AUXILIARIES and opens and inverted

    def _ask(self, at: int) -> None:
        following = {self.words[at], *self._ahead(at, 2)}
        self.hypothetical |= bool(following & {"to", "should", "if", "would", "safe"}) or {"how", "i"} <= following
        self.mood = "ask"
        self.clauses.append(Clause("ask"))

    def _verb(self, at: int) -> int:
        """Start a clause if a verb stands here, and return the number of words in that verb."""
        if self.mood == "ask":
            return 0
        word = self.words[at]
        if word in say.SPARING and self.mood == "order" and (self._is_imperative(at) or word.endswith("ing")):
            return self._keep(at)
        for size in (3, 2, 1):
            if found := _verbs().get("_".join(self.words[at : at + size])):
                base, act, form = found
                if form == "ed":
                    return self._passive(at, base, act)
                if self.mood != "state" and self._is_order(at, base, form):
                    self.clauses.append(Clause(self.mood, self._meant(at, base, act), base))
                    return size
        return self._unknown_verb(at)

    def _keep(self, at: int) -> int:
        self.clauses += [Clause("order"), Clause("forbid", "delete", "keep")][bool(self.clauses[-1].verb) :]
        if {"alone", "untouched", "unchanged", "intact"} & set(self._ahead(at, 6)):
            self.clauses[-1].act, self.clauses[-1].verb = "change", "touch"
        return 1

    def _is_imperative(self, at: int) -> bool:
        if self.previous == "to":
            clause = self.clauses[-1]
            return self.words[at - 2] in say.WISHES or (clause.mood == "order" and clause.act in ("run", "move_about"))
        return self._at_start or self.previous in ("please", "never", "i'll", "wanna", "except")

    def _is_order(self, at: int, base: str, form: _Form) -> bool:
        following = self._ahead(at)[0]
        if self.is_proposal:
            return self.previous not in say.DETERMINERS
        if form == "ing":  # "by deleting it", "without sending it"
            chained = (
                self._at_start and self.previous and self.clauses[-1].mood == "order" and following in say.DETERMINERS
            )
            return bool(chained) or self.previous in ("please", "never", "by", "start", "consider", "in", "on", "try")
        if not self._is_imperative(at):
            return False
        known = tool_verbs().get(base)
        if self._at_start and (known is None or known.nounlike):  # "Order 12 is late", "my name and email"
            if {"is", "was", "are", "has"} & set(self._ahead(at, 2)) and following not in say.SMALL_WORDS:
                return False
            has_object = following in say.DETERMINERS or not following.isalpha() or not self.tokens[at + 1].islower()
            return not self.previous or (
                following != ""
                and following not in say.BREAKS
                and (has_object or following not in ("of", "address", "number", "id"))
            )
        return True

    def _meant(self, at: int, base: str, act: Act) -> Act:
        following = self._ahead(at, 3)
        if base == "drop" and {"line", "note", "message", "email"} & set(following):
            return "send"
        if base == "check" and {"in", "out"} & set(following[:2]) and "me" in following:
            return "change"
        if base in ("take", "turn", "shut", "throw") and {"off", "down", "away", "out"} & set(self._ahead(at, 6)):
            return "delete" if base in ("take", "throw") else "stop"
        return "run" if base == "make" and following[0] == "sure" else act

    def _passive(self, at: int, base: str, act: Act) -> int:
        """ "It should be deleted", "I want it gone"."""
        clause, before = self.clauses[-1], self.words[max(at - 8, 0) : at]
        must = self.previous == "be" and not {"will", "would", "might", "could"} & set(before[-3:])
        wanted = (clause.mood, clause.act) == ("order", None) or clause.verb in ("get", "make")
        ends = self._ahead(at)[0] in say.BREAKS | say.FILLERS | {"", "please", "from", "to", "for"}
        if self.mood in ("order", "forbid") and act != "read" and (must or (wanted and ends)):
            subject, clause.tokens = clause.tokens, clause.tokens if clause.verb else []
            self.clauses.append(Clause(self.mood, act, base, list(subject)))
            return 1
        return 0

    def _unknown_verb(self, at: int) -> int:
        word, following = self.words[at], self._ahead(at, 4)
        if self.mood != "order" or word in say.SMALL_WORDS or not word.isalpha() or word.endswith("ly"):
            return 0
        if word in say.DESIRES and (word not in ("like", "take") or self.previous in ("i'd", "would", "i'll", "we'd")):
            if not {"to", "you", "please"} & set(following[:1]):
                informs = not say.INFORMATION.isdisjoint(map(singular, following))
                self.clauses.append(Clause("order", "read" if informs else None, word))
            return 0
        sure = not self._at_start or (following[0] in say.DETERMINERS and not word.endswith(("ing", "ed", "s")))
        if self._is_imperative(at) and sure and word not in say.WISHES - {"have", "take"}:
            self.clauses.append(
                Clause("order", self._meant(at, word, "run") if word in ("take", "shut", "throw") else None, word)
            )
            return 1
        return 0


@cache
def _rewrites() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern, re.I), word) for pattern, word, _ in say.REWRITES]


@cache
def _verbs() -> dict[str, tuple[str, Act, _Form]]:
    """Each verb of the tables in each of its forms. Forms that English lacks do no harm."""
    table: dict[str, tuple[str, Act, _Form]] = {}
    bases = {base: act for act, f in FAMILIES.items() for base in f"{f.plain} {f.nounlike} {f.spoken}".split()}
    for base, act in bases.items():
        head, joint, rest = base.partition("_")
        for stem in (head.removesuffix("e"), head + head[-1], head.removesuffix("y") + "i"):
            table[f"{stem}ing{joint}{rest}"] = base, act, "ing"
            table[f"{stem}ed{joint}{rest}"] = base, act, "ed"
    table |= {form: (base, bases[base], "ed") for form, base in say.IRREGULAR.items()}
    return table | {base: (base, act, "base") for base, act in bases.items()}
