"""All that the user has ordered and forbidden so far, later words overriding earlier ones."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock

from cachetools import LRUCache, cached

from decision_guards.evidence.request import lexicon as say
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.lapses import carried_out, is_refusal, withdrawn
from decision_guards.evidence.request.message import CACHED_CHARACTERS, Message, read_message
from decision_guards.evidence.request.phrase import ASIDE, Phrase, Said
from decision_guards.evidence.request.sentence import Clause, verb_forms
from decision_guards.evidence.verbs import ENDINGS, HARMLESS
from decision_guards.evidence.words import stems_of

TASK = -1
"""The turn in which the developer's standing instructions count as said."""

_REACH = 4
"""How many clauses back "it" may point."""
_RECENT = 20
"""How many orders back a call may be carrying one out."""
_LISTED = 100
"""How many lines of a list "these:" may point forward to."""


@cached(LRUCache(CACHED_CHARACTERS, lambda mandate: len(mandate.text) + 100), lock=Lock())
def mandate_of(task: str | None, turns: tuple[Turn, ...]) -> "Mandate":
    messages = [(TASK, read_message(task))] if task else []
    for number, turn in enumerate(turns):
        if turn.accepted:
            messages.append((number, read_message(turn.accepted, True)))
        messages.append((number, read_message(turn.text)))
    return Mandate(messages, turns)


class Mandate:
    def __init__(self, messages: Sequence[tuple[int, Message]], turns: Sequence[Turn]) -> None:
        self.messages = messages
        self.text = "\n".join(message.text for _, message in messages)
        self.is_english = all(message.is_english for _, message in messages)
        self.last_yes = max((number for number, turn in enumerate(turns) if turn.accepted), default=TASK)
        self.orders: list[Said] = []
        """Those that ask for more than to be told something."""
        self.bans: list[Said] = []
        heard = [(turn, message, clause) for turn, message in messages for clause in message.clauses]
        for at, (turn, message, clause) in enumerate(heard):
            if clause.mood == "retract" or (clause.mood == "order" and clause.replaces):
                self._take_back(turn, clause)
            if clause.mood == "forbid" or (clause.mood == "order" and clause.act not in HARMLESS):
                phrase = _phrase(clause, heard[max(at - _REACH, 0) : at], heard[at + 1 : at + _LISTED], turn)
                said = Said(turn, clause.act, clause.verb, phrase, message.is_english)
                (self.bans if clause.mood == "forbid" else self.orders).append(said)
        # "The 9 am one", after a question about flights, asks for something that we cannot name.
        bare = {turn for turn, message in messages if turn >= 0 and message.is_bare and not is_refusal(turns[turn])}
        settled = self._drop_lapsed(turns, bare)
        self.is_open = any(turn > 0 and turn >= settled for turn in bare)
        self.asks = any(turn != TASK and (clause.mood == "ask" or clause.act == "read") for turn, _, clause in heard)
        has_orders = any(order.turn != TASK for order in self.orders)
        self.only_asks = self.asks and not (self.is_open or has_orders)
        self.was_refused = settled > 0 and is_refusal(turns[settled]) and not turns[settled].done
        has_words = any(turn.text.strip() for turn in turns)
        self.wants_nothing = has_words and not has_orders and all(turn < settled for turn in bare)
        """The user has only greeted, thanked or asked, or all that they ordered has lapsed."""

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word that was said, with the plain form of each verb."""
        stems, forms = stems_of(self.text), verb_forms()
        return frozenset(stems).union(forms[stem][0] for stem in stems if stem in forms)

    def _drop_lapsed(self, turns: Sequence[Turn], bare: set[int]) -> int:
        """Drop what was withdrawn or carried out. Returns the turn before which no order is left."""
        settled = 0
        for number, turn in enumerate(turns):
            refuses = is_refusal(turn)
            if refuses:  # "No, keep it" orders nothing
                self.orders = [order for order in self.orders if order.turn != number or order.act]
            elif not turn.done:
                continue
            earlier = [order for order in self.orders if TASK < order.turn < number]
            later = [order for order in self.orders if order.turn >= number]
            gone: set[Said] = set()
            if refuses and not any(order.is_go_ahead for order in later):
                gone.update(withdrawn(earlier, turn.declined))
            if max(bare, default=TASK) < number:  # "And the 4 pm one" or "do the same for Ann" takes an order up again
                taken_up = {order.act for order in later}
                done = (order for tool in turn.done for order in carried_out(earlier[-_RECENT:], tool))
                gone.update(order for order in done if taken_up.isdisjoint((order.act, "run", None)))
            if gone:
                gone.update(order for order in earlier if order.is_go_ahead)
                self.orders = [order for order in self.orders if order not in gone]
                settled = number if gone.issuperset(earlier) else settled
        return settled

    def _take_back(self, turn: int, later: Clause) -> None:
        def stands(order: Said) -> bool:
            replaced = order.turn < turn and (order.act == later.act or "instead" in later.tokens)
            return order.turn == TASK or not (later.mood == "retract" or replaced)

        if later.mood == "retract" or (self.orders and self.orders[0].turn < turn):
            self.orders = list(filter(stands, self.orders))


_Heard = Sequence[tuple[int, Message, Clause]]


def _phrase(clause: Clause, before: _Heard, after: _Heard, turn: int) -> Phrase:
    """The clause's own words, with what "it" or "these:" stands for, and what a short answer adds later."""
    own = clause.phrase
    if own.names or not (clause.act in ENDINGS or (clause.mood == "forbid" and clause.act == "change")):
        return own
    added: list[Clause] = []
    points = not say.PRONOUNS.isdisjoint(own.tokens[:3]) and not (clause.mood == "forbid" and own.words)
    if own.tokens[-1:] == [":"] or "following" in own.tokens:
        added = [other for when, _, other in after if when == turn and other.mood == "state"]
    elif points:
        for _, _, other in reversed(before):
            if other.mood != "forbid" and other.tokens is not clause.tokens:
                phrase = Phrase(other.tokens)
                added.append(other if phrase.things else Clause("state", tokens=phrase.places))  # "What is in a.txt?"
                if phrase.names or (other.verb and phrase.words):
                    break
    if clause.mood == "order" and not added:  # "Delete a file." "Which?" "a.txt"
        added = [other for when, message, other in after if when == turn + 1 and _is_short_answer(message)]
    return Phrase([*clause.tokens, *(token for other in added for token in (ASIDE, *other.tokens))], clause.verb)


def _is_short_answer(message: Message) -> bool:
    words = message.text.lower().split()
    return len(words) <= 8 and message.is_bare and say.NEGATIONS.union(("is", "are")).isdisjoint(words[1:])
