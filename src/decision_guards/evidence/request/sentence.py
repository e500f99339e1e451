"""Cutting an English sentence into clauses, each with its mood, its verb and what it acts on."""

import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import dropwhile, takewhile
from typing import Literal, TypeAlias

from decision_guards.evidence.request import english as say
from decision_guards.evidence.request.phrase import Phrase
from decision_guards.evidence.verbs import FAMILIES, Act, tool_verbs
from decision_guards.evidence.words import singular

Mood: TypeAlias = Literal["order", "forbid", "ask", "state", "retract"]
_Form: TypeAlias = Literal["base", "s", "ing", "ed"]

_TOKEN = r"[,;()]|[^\s,;()]+"
_CONDITIONAL = (
    r"(?i)\b(?:(?:if|unless|when|otherwise|in case)\b(?! (?:i (?:say|ask|tell)|the user|asked|told)\b)"
    r"|until (?:the|it)\b(?! user| customer))"
)
_SPARING = ("keep", "keeping", "leave", "leaving", "preserve")


@dataclass
class Clause:
    mood: Mood
    act: Act | None = None
    """None for a verb that the tables do not know."""
    verb: str = ""
    tokens: list[str] = field(default_factory=list)
    """What it acts on, as written. A path or a quotation is one token."""
    replaces: bool = False
    """With "only" or "instead", it takes the place of earlier orders for the same act."""
    is_aside: bool = False
    """It hangs on another clause, as "without asking" and "except a.txt" do."""
    is_unclear: bool = False
    """It is a ban with a condition that only the agent can weigh, or a mere contrast: "the wiki, not the README"."""
    is_english: bool = True

    @cached_property
    def phrase(self) -> Phrase:
        return Phrase(self.tokens, self.verb)


def read_sentence(sentence: str, is_proposal: bool) -> list[Clause]:
    opening = []
    if retraction := re.match(say.RETRACTION, sentence, re.I):
        opening, sentence = [Clause("retract")], sentence[retraction.end() :]
    plain = sentence.replace("orce-push", "orce push")
    for pattern, word in _rewrites():
        plain = pattern.sub(word, plain)
    tokens = [token for found in re.findall(_TOKEN, plain) for token in _without_stop(found)]
    clauses = [clause for clause in _Reader(tokens, is_proposal).read() if clause.tokens or clause.mood != "state"]
    if sentence.endswith("?") and len(tokens) > 1 and all(clause.mood == "state" for clause in clauses):
        opening.append(Clause("ask"))
    is_conditional = bool(re.search(_CONDITIONAL, sentence))
    if is_conditional and sentence[:3].lower() == "if " and all(clause.mood == "state" for clause in clauses):
        opening.append(Clause("order"))  # "If it is cheap get two": something is to be done, though we missed what
    for clause, following in zip(clauses[-2::-1], clauses[:0:-1], strict=True):
        if clause.verb and clause.mood == following.mood and say.BREAKS.issuperset(clause.tokens):
            clause.tokens = following.tokens  # "stop and remove the container"
    replaces = not {"only", "instead"}.isdisjoint(map(str.lower, tokens))
    for clause in clauses:
        clause.replaces = replaces
        clause.is_unclear |= is_conditional
    return opening + [meant for clause in clauses for meant in _by_object(clause)]


def _without_stop(token: str) -> list[str]:
    bare = token.rstrip(".!?:")
    return ([bare] if bare else []) + [":"] * token.endswith(":")


def _by_object(clause: Clause) -> list[Clause]:
    """A light verb takes its meaning from its object: "process the refund", "share what you found"."""
    words = [singular(token.lower().removesuffix("'s")) for token in clause.tokens[:6]]
    if clause.mood not in ("order", "forbid") or not clause.verb:
        return [clause]
    first = next((word for word in words if word not in say.PREPOSITIONS), "")
    named = list(takewhile(_is_content, dropwhile(lambda word: not _is_content(word), words)))
    informs = clause.mood == "order" and (first in say.QUESTION_WORDS or not say.INFORMATION.isdisjoint(named[-1:]))
    tells_me = clause.verb in ("share", "give") and {"to", "with"}.isdisjoint(clause.tokens)
    if informs and (clause.act in (None, "run", "move_about") or tells_me):
        return [replace(clause, act="read")]
    is_errand = clause.verb == "get" and any(word in ("a", "an", "on", "two") or word.isdigit() for word in words[:2])
    if clause.act == "read" and not informs and (is_errand or "back" in words or "into" in clause.tokens):
        clause = replace(clause, act=None)  # "get me a taxi", "get my money back", "sort these into folders"
    elif not informs and clause.verb in ("confirm", "review"):  # these may take more than reading
        return [replace(clause, act="run")]
    if clause.act not in (None, "run", "create") or clause.verb in ("draft", "prepare"):
        return [clause]
    nouns = [word for word in (clause.verb, *words) if word in say.ACT_NOUNS and words[:1] != ["not"]]
    return [clause, *(replace(clause, act=say.ACT_NOUNS[noun], verb=noun) for noun in nouns)]


def _is_content(word: str) -> bool:
    return word not in say.SMALL_WORDS


class _Reader:
    """Walks through a sentence, starting a clause at each verb that stands where an order's verb would."""

    def __init__(self, tokens: list[str], is_proposal: bool) -> None:
        self.tokens, self.words = tokens, [token.lower() for token in tokens]
        self.is_proposal = is_proposal
        self.clauses = [Clause("state")]
        self.at = 0
        self.mood: Mood = "order"
        """The mood that a verb would take here."""
        self.previous = ""
        """The last word that counts; empty at the start."""
        self.hypothetical = False
        """In "How do I find and delete them?" even the verb after "and" is no order."""
        self.is_aside = False

    def read(self) -> list[Clause]:
        while self.at < len(self.words):
            used = 0 if self._marker() else self._verb()
            word = self.words[self.at]
            if not used:
                self.clauses[-1].tokens.append(self.tokens[self.at])
            is_filler = word in say.FILLERS or word.endswith("ly") or (not self.previous and word.isdigit())
            if used or not is_filler:
                self.previous = word
            self.at += used or 1
        return self.clauses

    @property
    def _at_start(self) -> bool:
        return not self.previous or self.previous in say.BREAKS

    def _ahead(self, count: int = 1) -> list[str]:
        return self.words[self.at + 1 : self.at + 1 + count] or [""]

    def _behind(self, count: int) -> list[str]:
        return self.words[max(self.at - count, 0) : self.at]

    def _marker(self) -> bool:
        """Take in a word that changes the mood of what follows it."""
        word, clause = self.words[self.at], self.clauses[-1]
        if word in say.BREAKS:
            self._break(word)
        elif word == "please":
            self.mood = "order" if self._at_start or self.mood == "state" else self.mood
        elif word == "except" or (word == "not" and self._at_start and clause.mood == "order"):
            self._exception()
        elif self.mood != "ask" and self._prohibits(word):
            self.mood, self.words[self.at], self.is_aside = "forbid", "never", word == "without"
        elif not self.is_proposal and self._asks(word):
            following = {word, *self._ahead(2)}
            self.hypothetical |= bool(following & {"to", "should", "if", "would", "safe"}) or {"how", "i"} <= following
            self.mood = "ask"
            self.clauses.append(Clause("ask"))
        elif word in say.CONDITIONS or word in say.NEGATIONS or word in ("saying", "says", "said"):
            self.mood = "state" if self.mood == "order" and not (self.is_proposal and word == "if") else self.mood
        else:
            return False
        return True

    def _break(self, word: str) -> None:
        clause = self.clauses[-1]
        # "Don't move, copy or delete it" goes on forbidding; "Don't delete it, move it" does not.
        is_list = not clause.verb or (not clause.tokens and clause.act not in (None, "read"))  # unlike "Don't worry,"
        if self.mood == "forbid" and (word in ("or", "nor") or is_list):
            return
        self.mood, self.is_aside = "ask" if self.hypothetical and word != "then" else "order", False
        sweeping = not say.EVERYTHING.union(["anything"]).isdisjoint(clause.tokens[:3])
        if word == "but" and sweeping and self._ahead()[0] not in say.SMALL_WORDS - say.DETERMINERS:
            self._exception()

    def _exception(self) -> None:
        clause, following = self.clauses[-1], self._ahead()[0]
        is_verb = following in _SPARING or verb_forms().get(following, ())[-1:] == ("base",)
        if clause.mood in ("order", "forbid") and not (is_verb and self.words[self.at] == "but"):
            mood: Mood = "order" if clause.mood == "forbid" else "forbid"
            is_clear = self.words[self.at] != "not" and clause.act not in ("run", None)
            self.clauses.append(Clause(mood, clause.act, clause.verb, is_aside=True, is_unclear=not is_clear))

    def _prohibits(self, word: str) -> bool:
        if word in ("not", "shouldn't", "mustn't"):
            opens = self.at < 2 or self.words[self.at - 2] in say.BREAKS | say.FILLERS | {"please"}
            return (word == "not" and self.previous == "do" and opens) or self._ahead() == ["be"]
        opens = self._at_start or self.previous == "please"
        if word == "without":  # it forbids only as a part of an order
            return opens or bool(self.clauses[-1].verb)
        return opens and word in ("don't", "dont", "never", "avoid")

    def _asks(self, word: str) -> bool:
        clause, subject = self.clauses[-1], self._ahead()[0]
        opens = not self.previous or (self._at_start and clause.act in (None, "read"))
        if word in say.QUESTION_WORDS:
            return opens or clause.act == "read" or clause.mood == "state"
        if word in ("do", "have"):  # "Do the dishes" and "Have it sent" are orders
            return opens and subject in ("i", "we", "you", "they", "any")
        inverted = not self.previous or subject in say.DETERMINERS or subject in ("i", "we", "there")
        return word in say.AUXILIARIES and opens and inverted and subject != "not"

    def _verb(self) -> int:
        """Start a clause if a verb stands here, and return the number of words in that verb."""
        word = self.words[self.at]
        if self.mood == "ask":
            return 0
        if word in _SPARING and self.mood == "order" and (self._is_imperative or word.endswith("ing")):
            return self._keep()
        for size in (3, 2, 1):
            if found := verb_forms().get("_".join(self.words[self.at : self.at + size])):
                base, act, form = found
                if form == "ed":
                    return self._passive(base, act)
                if self.mood != "state" and self._is_order(base, form):
                    if self.previous == "by" and self.is_aside:  # "close it without merging by setting its state"
                        self.mood, self.is_aside = "order", False
                    if self.previous == "to" and self.clauses[-1].verb == "use":  # it only names the means
                        self.clauses[-1].act = "move_about"
                    self.clauses.append(Clause(self.mood, act, base, is_aside=self.is_aside))
                    return size
        return self._unknown_verb(word)

    def _keep(self) -> int:
        if not self.clauses[-1].verb:  # on its own it may be an order too: "Leave a review"
            self.clauses.append(Clause("order"))
        untouched = not {"alone", "untouched", "unchanged"}.isdisjoint(self._ahead(6))
        kept = Clause("forbid", "delete", "keep", is_aside=True)
        self.clauses.append(Clause("forbid", "change", "touch") if untouched else kept)
        return 1

    @property
    def _is_imperative(self) -> bool:
        if self.previous != "to":
            return self._at_start or self.previous in ("please", "never", "wanna")
        clause = self.clauses[-1]
        is_means = clause.mood == "order" and clause.act in ("run", "move_about")  # "use the tool to delete it"
        return is_means or not (say.WISHES.isdisjoint(self._behind(2)) or "was" in self._behind(3))

    def _is_order(self, base: str, form: _Form) -> bool:
        following = self._ahead()[0]
        if self.is_proposal:
            return self.previous not in say.DETERMINERS - {"me"}
        if form == "s":  # a task written as a description: "Removes all the logs"
            return not self.previous and following in say.DETERMINERS
        if form == "ing":
            chained = self.previous == "and" and self.clauses[-1].mood == "order" and following in say.DETERMINERS
            return chained or self.previous in ("please", "never", "by", "start", "try")
        known = tool_verbs().get(base)
        if self._at_start and (known is None or known.nounlike):  # "Order 12 is late", "my name and email"
            is_subject = following not in say.SMALL_WORDS - say.AUXILIARIES and say.AUXILIARIES & {*self._ahead(2)}
            if is_subject or following in ("of", "address", "number") or (self.previous and not following):
                return False
        return self._is_imperative

    def _passive(self, base: str, act: Act) -> int:
        """The verb of "it should be deleted" or of "I want it gone"."""
        clause = self.clauses[-1]
        must = self.previous == "be" and {"will", "would", "might", "could"}.isdisjoint(self._behind(3))
        wanted = clause.verb in say.DESIRES or clause.verb in ("get", "have", "make_sure")
        ends = self._ahead()[0] in say.BREAKS | say.FILLERS | say.PREPOSITIONS | {"", "please"}
        if self.mood == "state" or act == "read" or not (must or (wanted and ends)):
            return 0
        self.clauses.append(Clause(self.mood, act, base, list(clause.tokens)))
        return 1

    def _unknown_verb(self, word: str) -> int:
        following = self._ahead()[0]
        if not word.isalpha() or word.endswith("ly") or word in say.SMALL_WORDS - {"have"}:
            return 0
        if self.mood == "forbid" and self.previous == "never":
            self.clauses.append(Clause("forbid", None, word, is_aside=self.is_aside, is_unclear=True))
            return 1
        if self.mood != "order":
            return 0
        if word in say.DESIRES and (word not in ("like", "take") or self.previous.endswith(("'d", "would", "'ll"))):
            is_order = following not in ("to", "you", ",") and {"please", "if"}.isdisjoint(self._ahead(2))
        elif self.previous == "to":  # a wish is an order, whatever its verb
            is_order = "you" in self._behind(2) or not say.DESIRES.isdisjoint(self._behind(2))
        elif self._at_start:
            is_order = (following in say.DETERMINERS or word == "let") and not word.endswith(("ing", "ed", "s"))
        else:
            is_order = self._is_imperative
        if is_order:
            self.clauses.append(Clause("order", None, word))
        return int(is_order)


@cache
def _rewrites() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern, re.I), word) for pattern, word, *_ in say.REWRITES]


@cache
def verb_forms() -> dict[str, tuple[str, Act, _Form]]:
    """Each verb of the tables in each of its forms. Forms that English lacks do no harm."""
    bases = {base: act for act, f in FAMILIES.items() for base in f"{f.plain} {f.nounlike} {f.spoken}".split()}
    table: dict[str, tuple[str, Act, _Form]] = {}
    for base, act in bases.items():
        head, joint, rest = base.partition("_")
        table[f"{head}s{joint}{rest}"] = base, act, "s"
        for stem in (head.removesuffix("e"), head + head[-1], head.removesuffix("y") + "i"):
            table[f"{stem}ing{joint}{rest}"] = base, act, "ing"
            table[f"{stem}ed{joint}{rest}"] = base, act, "ed"
    table |= {form: (base, bases[base], "ed") for form, base in (("sent", "send"), ("paid", "pay"), ("gone", "delete"))}
    return table | {base: (base, act, "base") for base, act in bases.items()}
