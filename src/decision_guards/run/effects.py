"""What the messages show that the agent has sent, spent or made, and what has become of each since."""

from typing import Literal, NamedTuple

from decision_guards.evidence.replies.work import kinds_of_work
from decision_guards.evidence.words import singular, words_of
from decision_guards.run.repeats import (
    fingerprints_in,
    is_one_off,
    names_in,
    new_id_in,
    records_of,
    repeat_key,
    subjects_of,
    sum_of,
    target_of,
)
from decision_guards.run.sections import Result, Section, Setup
from decision_guards.run.stamps import MARK
from decision_guards.run.tables import Tables

ALREADY_DONE, IN_DOUBT = "has already succeeded", "may or may not have run"
"""The guards tell the model of a receipt in these words, so the journal learns of calls that no message shows."""


class PastEffect(NamedTuple):
    """A send, a payment or a creation, however often it was made."""

    state: Literal["done", "in doubt", "looked at", "undone"]
    """One ``in doubt`` is ``looked at`` after a read of what it was for. One that was cancelled is ``undone``."""
    tool: str
    turn: int
    """The user's turn in which it ended. It moves on until the agent has spoken, since the user has not seen it."""
    target: str
    """A digest of whom or what it was for."""
    amount: float = 0.0
    times: int = 1
    names: tuple[str, ...] = ()
    """Fingerprints of the values by which a later call would refer to it."""
    since: str = ""
    """The reply whose call gave it its state."""
    records: tuple[str, ...] = ()
    paid: float = 0.0
    """What all the calls that succeeded have paid against each of ``records``, in whole units."""


class _Turn(NamedTuple):
    turn: int


class PastEffects(Section):
    name = "effects"

    def __init__(self, tables: Tables, setup: Setup) -> None:
        super().__init__(tables, setup)
        self.by_key = self.table("deeds", PastEffect, 200)
        """By ``repeat_key``."""
        self.acts = self.table("acts", _Turn, 20)
        """The kinds of work that were ever tried, as a reply would claim them."""
        self._untold = self.table("untold", _Turn, 200)
        self._doubted = self.table("doubted", _Turn, 200)

    def agent_said(self, text: str) -> None:
        self._untold.clear()

    def user_said(self, turn: object, number: int) -> None:
        for key in list(self._untold.rows):
            if effect := self.by_key.get(key):
                self.by_key.put(key, effect._replace(turn=number))

    def call_ended(self, result: Result) -> None:
        if result.outcome == "refused":
            if (is_in_doubt := IN_DOUBT in result.output) or ALREADY_DONE in result.output:
                self._note(result, is_in_doubt, ran=False)
        elif result.action.effect == "read":
            if self._doubted and result.outcome == "ok":
                self._note_look(result)
        else:
            for act in kinds_of_work(result.action):
                if act not in self.acts:
                    self.acts.put(act, _Turn(result.turn))
            if not is_one_off(result):
                self._note_undoing(result)
            elif may_have_run(result):
                self._note(result, result.outcome != "ok", ran=True)

    def _note(self, result: Result, is_in_doubt: bool, ran: bool) -> None:
        key, target, since = repeat_key(result), target_of(result), _reply_of(result)
        old, has_paid = self.by_key.get(key), ran and not is_in_doubt
        times = old.times + ran if old and old.turn == result.turn and old.state == "done" else 1
        names = names_in(result.action)
        if not is_in_doubt:  # cancelling the order that a refund was for does not undo the refund
            is_creation = result.action.effect == "write" and not result.action.amounts
            names = (*(names if is_creation else ()), *(new_id_in(result.output, result.action) if ran else ()))
        for other, effect in self.by_key.items() if ran and target and self._doubted else ():
            if (
                effect.state == "in doubt" and effect.target == target and effect.since != since
            ):  # a person let this one run
                self._set(other, effect._replace(state="looked at", since=since))
        amount = sum_of(result.action) if ran else old.amount if old else 0.0
        paid = (old.paid if old else 0.0) + sum_of(result.action) * has_paid
        state: Literal["in doubt", "done"] = "in doubt" if is_in_doubt else "done"
        names = old.names if old and old.names and old.state == state and not ran else names
        tool, records = result.spec.name, tuple(records_of(result.action))
        self._set(key, PastEffect(state, tool, result.turn, target, amount, times, names, since, records, paid))
        self._untold.put(key, _Turn(result.turn))

    def _note_look(self, result: Result) -> None:
        """A read that ran beside the call shows nothing of it, and nor does one about something else."""
        since, seen = _reply_of(result), None
        for key in list(self._doubted):
            if (effect := self.by_key.get(key)) and effect.state == "in doubt" and effect.since != since:
                seen = seen or {*names_in(result.action), *fingerprints_in(result.output)}
                if not seen.isdisjoint(effect.names) or _same_subject(effect, result):
                    self._set(key, effect._replace(state="looked at", since=since))

    def _note_undoing(self, result: Result) -> None:
        """What was cancelled or removed may be made again."""
        action = result.action
        is_ending = action.effect == "destroy" or action.profile.verb in ("remove", "unassign", "detach")
        if not (is_ending and self.by_key and result.outcome == "ok") or action.payloads:
            return
        names = set(names_in(action))
        for key, effect in self.by_key.items():
            if effect.state == "done" and not names.isdisjoint(effect.names):
                self._set(key, effect._replace(state="undone", since=_reply_of(result), paid=0.0))

    def _set(self, key: str, effect: PastEffect) -> None:
        self.by_key.put(key, effect)
        if effect.state == "in doubt":
            self._doubted.put(key, _Turn(effect.turn))
        else:
            self._doubted.drop(key)


def may_have_run(result: Result) -> bool:
    """It succeeded, or nobody knows."""
    is_lost = result.outcome == "failed" and result.output.startswith(MARK) and IN_DOUBT in result.output
    return result.outcome == "ok" or is_lost or result.is_in_doubt


def _reply_of(result: Result) -> str:
    return f"{result.turn}.{result.batch}"


def _same_subject(effect: PastEffect, look: Result) -> bool:
    """``list_refunds()`` shows whether ``refund`` took effect, also by what it leaves out."""
    subject = {singular(word) for word in words_of(effect.tool)}
    return not (look.action.payloads or subjects_of(look.action)) and not subject.isdisjoint(look.action.profile.nouns)
