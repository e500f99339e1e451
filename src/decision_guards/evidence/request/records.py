"""Whether the words of an order take in the rows, records or resources that a call would destroy."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from decision_guards.evidence.findings import Finding
from decision_guards.evidence.request import lexicon as say
from decision_guards.evidence.request.phrase import Phrase, kin, mentions, telling
from decision_guards.evidence.verbs import KINDS
from decision_guards.evidence.words import singular, stems_of, wordset

_KIND_WORDS = frozenset().union(*KINDS)
_ID_LABELS = wordset("id number no # pid")
# Words of a command that readers report among its targets, and that no user would think to say.
_UNSPOKEN = wordset("origin head ns")


@dataclass(frozen=True)
class Loss:
    """What a call would destroy."""

    finding: Finding
    nouns: set[str]
    """The words of the tool's name or of the command, which say what kind of thing it is."""
    by_code: bool
    """The targets come from a command or a query. A tool's arguments also hold owners, regions and options."""
    is_list: bool

    def is_within(self, phrase: Phrase, context: str) -> bool:
        """``context`` is all that the user wrote."""
        targets = [target for target in self.finding.targets if target != "*" and target.lower() not in _UNSPOKEN]
        named = [target for target in targets if _is_named(phrase, target)]
        rest = phrase.words - kin(self.nouns) - stems_of(" ".join(named))
        if "*" in self.finding.targets and (rest or not phrase.is_total):
            return False
        if not self._is_right_kind(phrase, named) or (self.is_list and not phrase.is_plural):
            return False
        if self.by_code and self.finding.filters:
            return not self._has_rival(phrase, self.finding.filters, named)
        if self.by_code and not all(_takes_whole(phrase, target, rest) for target in named):
            return False
        return all(self._may_mean(phrase, target, named, rest, context) for target in targets if target not in named)

    def _is_right_kind(self, phrase: Phrase, named: Sequence[str]) -> bool:
        ours = kin(self.nouns | stems_of(" ".join(self.finding.targets)))
        spoken = stems_of(" ".join(phrase.things or phrase.places))
        if named:  # "the web pod" is not the namespace "web"
            return not (spoken & _KIND_WORDS and self.nouns & _KIND_WORDS) or bool(ours & spoken & _KIND_WORDS)
        if ours & (phrase.words | (stems_of(phrase.text) & _KIND_WORDS if self.finding.targets else set())):
            return not (self.by_code and phrase.names and not self.finding.targets)
        if self.by_code:
            return not phrase.words and not self.finding.targets and (phrase.is_total or not phrase.tokens)
        is_vague = phrase.is_tidying and not phrase.words
        return not is_vague and not phrase.names and not stems_of(phrase.text) & _KIND_WORDS

    def _has_rival(self, phrase: Phrase, values: Sequence[str], named: Sequence[str]) -> bool:
        """Whether the phrase gives an identifier, and the call uses another."""
        labels = kin(self.nouns | stems_of(" ".join(named))) | _ID_LABELS
        shapes = {_shape(value) for value in values if not value.isalpha()}
        for before, token in zip(["", *phrase.tokens], phrase.tokens, strict=False):
            is_labelled = re.fullmatch(r"#?[\w-]*\d[\w-]*", token) and (token[0] == "#" or singular(before) in labels)
            if is_labelled or (_shape(token) in shapes and not re.fullmatch(r"\d{1,4}", token)):
                identifiers = [value for value in values if re.search(r"[\d@]", value)]
                return not identifiers or not all(mentions(phrase.text, value) for value in identifiers)
        return False

    def _may_mean(self, phrase: Phrase, target: str, named: Sequence[str], rest: set[str], context: str) -> bool:
        """Whether the agent may have looked up a target that the phrase only describes."""
        is_other_argument = bool(named) and not (self.by_code or self.is_list)
        if is_other_argument and _shape(target) not in map(_shape, named):
            return not rest or bool(re.search(r"\d", target)) or mentions(context, target) or phrase.is_selective
        if self._has_rival(phrase, [target], named):
            return False
        if rest & stems_of(target):  # "the test databases" for test_1
            return True
        if re.search(r"\d", target) and not re.search(r"(?i)^[a-z_ -]{4,}\d{1,2}$", target):  # an opaque identifier
            return not named or bool(rest) or is_other_argument
        if not rest:
            is_implied = not self.by_code or not phrase.is_plural or phrase.is_total
            return is_other_argument or (not named and is_implied and bool(kin(self.nouns) & stems_of(phrase.text)))
        return phrase.is_selective and not phrase.names and not named and (not self.by_code or rest <= say.SELECTORS)


def _is_named(phrase: Phrase, target: str) -> bool:
    if len(target) > 500 or mentions(phrase.text, target):
        return len(target) <= 500
    if "@" in target:  # "Bob Smith" for bob.smith@example.com, unless the user gave an address
        target = "" if "@" in phrase.text else target.partition("@")[0]
    elif mentions(phrase.text, re.split(r"[/.:=]", target.rstrip("/"))[-1]):
        return True
    own = stems_of(target)
    return bool(own) and own <= stems_of(phrase.text) and not any(word.isdigit() for word in own)


def _takes_whole(phrase: Phrase, target: str, rest: set[str]) -> bool:
    """The words "the inactive users" name the table ``users``, but not all of it."""
    thing = next((thing for thing in phrase.things if stems_of(target) & stems_of(thing)), None)
    if thing is None:  # "all rows from users"
        return phrase.is_total and not rest & telling(phrase.things)
    is_table_of_them = singular(target.lower()) != target.lower()
    if not is_table_of_them or thing in phrase.names or phrase.neighbours(thing) & say.CONTAINERS:
        return True
    return thing != singular(thing) and not rest - say.EVERYTHING and not phrase.is_selective


def _shape(value: str) -> str:
    return "@" if "@" in value else re.sub(r"[a-z]+", "a", re.sub(r"\d", "0", value.lower().lstrip("#")))
