"""Whether the words of an order take in the rows, records or resources that a call would destroy."""

import re
from collections.abc import Sequence

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import Danger
from decision_guards.evidence.request import english as say
from decision_guards.evidence.request.phrase import Phrase, kin, mentions, telling
from decision_guards.evidence.values.ids import is_identifier, is_in_a_range, shape_of
from decision_guards.evidence.verbs import KINDS, WEIGHTY
from decision_guards.evidence.words import singular, stems_of, wordset

_KIND_WORDS = frozenset().union(*KINDS)
# Readers report these among a command's targets, but no user would think to say them.
_UNSPOKEN = wordset("* . origin head ns")


def covers_records(phrase: Phrase, danger: Danger, action: Action, context: str) -> bool:
    """``context`` is all that the user wrote."""
    match = _Match(phrase, danger, action)
    if "*" in danger.targets and (match.rest or not phrase.is_total):
        return False
    return match.by_code(context) if action.payloads else match.by_tool(context)


def covers_by_name(phrase: Phrase, danger: Danger, action: Action) -> bool:
    """For an order in another language, of which only the names can be read."""
    match = _Match(phrase, danger, action)
    if action.payloads:
        return bool(danger.filters) and all(mentions(phrase.text, value) for value in danger.filters)
    gives_one = any(map(is_identifier, phrase.tokens)) or bool(phrase.names)
    looked_up = not gives_one and not match.nouns & WEIGHTY and len(match.targets) == 1 and _is_opaque(match.targets[0])
    return "*" not in danger.targets and bool(match.targets) and (not match.unnamed or looked_up)


class _Match:
    def __init__(self, phrase: Phrase, danger: Danger, action: Action) -> None:
        self.phrase, self.danger, self.action = phrase, danger, action
        self.targets = [target for target in danger.targets if target.lower() not in _UNSPOKEN]
        self.named = [target for target in self.targets if _is_named(phrase, target)]
        self.unnamed = [target for target in self.targets if not _is_named(phrase, target)]
        self.nouns = _nouns(danger, action)
        """The words of the tool's name or of the command, which say what kind of thing is lost."""
        self.rest = phrase.words - kin(self.nouns) - stems_of(" ".join(self.named))
        """The words of the order that nothing in the call accounts for."""
        self.kinds = kin(self.nouns | stems_of(" ".join(self.targets)))
        self.same_kind = bool(self.kinds & (phrase.words | (stems_of(phrase.text) & _KIND_WORDS)))

    def by_tool(self, context: str) -> bool:
        """A tool's arguments hold the thing itself, but also owners, regions and options."""
        phrase = self.phrase
        is_list = any(isinstance(leaf.value, list) and len(leaf.value) > 1 for leaf in self.action.leaves)
        if self._is_other_kind() or (is_list and not phrase.is_plural):
            return False
        takes_one_whole = len(self.targets) == 1 and bool(self.nouns & WEIGHTY)
        if takes_one_whole and (self._is_only_the_place() or _is_part_of_name(phrase, self.targets[0])):
            return False
        if self.named and not is_list and stems_of(" ".join(self.named)) & stems_of(" ".join(phrase.things)):
            return not any(
                self._has_rival([target]) and _shape(target) in map(_shape, self.named) for target in self.unnamed
            )
        is_vague = phrase.is_tidying and not phrase.words
        if not (self.named or self.same_kind) and (is_vague or phrase.names or self.nouns & WEIGHTY):
            return False
        return all(self._may_mean(target, context) for target in self.unnamed)

    def by_code(self, context: str) -> bool:
        """Each target of a command or a query is lost."""
        phrase, filters = self.phrase, self.danger.filters
        if self._is_other_kind():
            return False
        if filters:
            return self._covers_filters(filters)
        if not self.targets:
            program = self.action.payloads[0].text.split()[0].lower()
            accounted = self.rest <= say.SELECTORS or program in phrase.tokens
            is_said = self.same_kind if phrase.words else phrase.is_total or not (phrase.tokens or phrase.is_tidying)
            return is_said and accounted and not phrase.names
        if not (self.named or self.same_kind) or not all(map(self._takes_whole, self.named)):
            return False
        return all(self._may_mean(target, context) for target in self.unnamed)

    def _is_only_the_place(self) -> bool:
        """To remove Sam from the project is not to remove the project."""
        things, kinds = telling(self.phrase.things), self.nouns & (_KIND_WORDS | WEIGHTY)
        is_meant = things & (kin(self.nouns) | stems_of(" ".join(self.named)))
        return bool(things) and not is_meant and kinds <= kin(stems_of(" ".join(self.phrase.places)))

    def _is_other_kind(self) -> bool:
        """The pod "web" is not the namespace "web"."""
        spoken = stems_of(" ".join(self.phrase.things or self.phrase.places)) & _KIND_WORDS
        ours = self.kinds & _KIND_WORDS
        is_unknown = not ours and (bool(self.named) or not self.nouns or self.same_kind)
        return bool(spoken) and not is_unknown and not spoken & ours

    def _covers_filters(self, filters: Sequence[str]) -> bool:
        quoted = [value for value in filters if not _is_id(value)]
        is_said = any(stems_of(value) & self.phrase.words for value in quoted)
        if quoted and not is_said and self.rest and not self.phrase.is_selective:
            return False
        return (is_said or bool(self.named) or self.same_kind) and not self._has_rival(filters)

    def _takes_whole(self, target: str) -> bool:
        """The words "the inactive users" name the table ``users``, but not all of it."""
        phrase = self.phrase
        thing = next((thing for thing in phrase.things if stems_of(target) & stems_of(thing)), None)
        if thing is None:  # "all rows from users", "the email column of users"
            part = telling(phrase.things)
            return not self.rest & part and (phrase.is_total or bool(part & self.nouns - _KIND_WORDS))
        is_table_of_them = singular(target.lower()) != target.lower()
        if not is_table_of_them or thing in phrase.names or phrase.neighbours(thing) & say.CONTAINERS:
            return True
        return thing != singular(thing) and not self.rest and not phrase.is_selective

    def _has_rival(self, values: Sequence[str]) -> bool:
        """Whether the phrase gives an identifier, and the call uses another."""
        labels = kin(self.nouns | stems_of(" ".join(self.named))) | {"id", "number", "no"}
        identifiers = list(filter(_is_id, values))
        shapes = set(map(_shape, identifiers))
        for before, token in zip(["", *self.phrase.tokens], self.phrase.tokens, strict=False):
            has_shape = _shape(token) in shapes and not (token.isdigit() and len(token) < 5)
            is_labelled = token[0] == "#" or (singular(before) in labels and re.fullmatch(r"[\w-]+", token))
            if has_shape or (is_labelled and _is_id(token)):
                return not identifiers or not all(mentions(self.phrase.text, value) for value in identifiers)
        return False

    def _may_mean(self, target: str, context: str) -> bool:
        """Whether the agent may have looked up a target that the phrase only describes."""
        phrase, by_code = self.phrase, bool(self.action.payloads)
        if self._has_rival([target]):
            return False
        if self.rest & stems_of(target):  # "the test databases" for test_1
            return True
        if _is_opaque(target):
            return not self.named or bool(self.rest) or not by_code
        if self.named:  # one name was given, and this is a second
            return not by_code and mentions(context, target)
        if not self.rest:  # "my account"
            return (self.same_kind or not self.nouns) and (not by_code or not phrase.is_plural or phrase.is_total)
        is_described = phrase.is_selective and not phrase.names and (not by_code or self.rest <= say.SELECTORS)
        return is_described and not kin(self.nouns) & {"database"}


def _nouns(danger: Danger, action: Action) -> set[str]:
    if not action.payloads:
        return set(action.profile.nouns)
    code = " ".join(payload.text[:2000] for payload in action.payloads)
    own = stems_of(" ".join(danger.targets + danger.filters))
    return stems_of(f"{danger.reason} {code}") - own - say.SMALL_WORDS


def _is_named(phrase: Phrase, target: str) -> bool:
    if len(target) > 500:
        return False
    if mentions(phrase.text, target) or is_in_a_range(target, phrase.text):
        return True
    if "@" in target:  # "Bob Smith" for bob.smith@example.com, unless the user gave an address
        target = "" if "@" in phrase.text else target.partition("@")[0]
    elif mentions(phrase.text, re.split(r"[/.:=]", target.rstrip("/"))[-1]):
        return True
    own = stems_of(target)
    return bool(own) and own <= stems_of(phrase.text) and not any(word.isdigit() for word in own)


def _is_part_of_name(phrase: Phrase, target: str) -> bool:
    """``assets`` is not ``old-assets``."""
    own = stems_of(target)
    return any(own < stems_of(token) for token in phrase.tokens) and not mentions(phrase.text, target)


def _is_id(value: str) -> bool:
    return "@" in value or any(map(str.isdigit, value))


def _is_opaque(target: str) -> bool:
    """An identifier such as 4711 or ZX81AB, as against a name such as prod-2."""
    return any(map(str.isdigit, target)) and not re.fullmatch(r"(?i)[a-z_ -]{4,}\d{1,2}", target)


def _shape(value: str) -> str:
    return "@" if "@" in value else shape_of(value.lower().lstrip("#"))
