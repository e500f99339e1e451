"""The journal: what the guards know of a thread.

Each message is read once, and one journal serves a whole run. A memo of it goes into the checkpoint at each model call,
so that it outlives summarising and trimming, and so that any worker can go on from there.
"""

import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import itemgetter, methodcaller
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.excerpts import excerpt
from decision_guards.formats.messages import as_messages, has_media, text_of
from decision_guards.formats.tools import ToolSpec
from decision_guards.run import memos
from decision_guards.run.answers import exchange_in, read_turn
from decision_guards.run.consent import Consent
from decision_guards.run.effects import PastEffects
from decision_guards.run.events import NO_BACKLOG, S, Sections
from decision_guards.run.files import KnownFiles
from decision_guards.run.history import CallRecord, RecentCalls, outcome_of, output_of
from decision_guards.run.latest_runs import LatestRuns
from decision_guards.run.memos import Memo
from decision_guards.run.read_messages import ReadMessages
from decision_guards.run.repository import Repository
from decision_guards.run.resources import Resources
from decision_guards.run.sections import Attempt, Result, Setup
from decision_guards.run.stamps import Stamp, call_key, from_user, is_from_us, refusal_of, stamp_of
from decision_guards.run.tables import Rows, Tables, with_changes
from decision_guards.run.values import KnownValues
from decision_guards.run.words import Words

_MUCH, _MOST_WAITING = 20_000, 300_000  # characters
_NO_SETUP = Setup()


class Journal:
    """Starts empty, or from a memo. A sub-agent's journal is given the one ``above`` it."""

    def __init__(self, memo: Memo | None = None, setup: Setup = _NO_SETUP, above: "Journal | None" = None) -> None:
        saved = memos.upgraded(memo) if memo else {}
        self.setup, self.above = setup, above
        if above:
            above.catch_up()
        self.step: str | None = saved.get("step")
        """Names the model's turn that the last memo is from."""
        self._tables: Tables = Tables(
            saved.get("tables", {}), saved.get("forgot", ()), above._tables if above else None
        )
        self._sections = Sections(self._tables, setup, saved.get("backlog", NO_BACKLOG))
        self._read_messages = ReadMessages(self._tables)
        self._recent = RecentCalls(self._tables)
        self._words: Words = Words(self._tables, above._words if above else None)
        self._turn: int = saved.get("turn", 0)
        self._whole: bool = saved.get("whole", True)
        self._judged: dict[str | None, tuple[Attempt, dict[str, Any]]] = {}
        self.stays_in_memory = False
        """No checkpointer stores its memo. The memo then needs no masking, and may carry the sections' backlog."""
        self.messages: Sequence[BaseMessage] = ()
        """The history that was last read."""
        self.history: Sequence[Any] = ()
        """All of the thread's messages that are at hand, in any format, for a decider. No memo keeps them."""
        self.prompt: Sequence[BaseMessage] | None = None
        """What the model was last given, with its system prompt. No memo keeps it."""
        self.calls: int = saved.get("calls", 0)
        """How many calls got an answer since the user last wrote. What follows starts afresh then, too."""
        self.consent: Consent = Consent(saved.get("consent", {}), above.consent if above else None)
        self.nudged: list[str] = list(saved.get("nudged", ()))
        """The loop patterns that the model was nudged about."""
        self.redos: int = saved.get("redos", 0)
        self.began: float = above.began if above else saved.get("began", 0.0) if saved else time.time()
        """When the thread began, in seconds since the epoch. 0 if the journal was not there to see it."""

    @classmethod
    def of(
        cls,
        messages: Iterable[Any],
        memo: Memo | None = None,
        *,
        setup: Setup = _NO_SETUP,
        above: "Journal | None" = None,
        tools: Mapping[str, ToolSpec] | None = None,
        words: str | None = None,
        agents: Collection[str] = (),
        live: "Journal | None" = None,
    ) -> "Journal":
        """Read messages, going on from a memo if there is one. If the ``live`` journal wrote that, it is used again.

        ``words`` stands in for the text of the user's messages. A human message named after one of ``agents`` is that
        agent's report, not the user's.
        """
        is_live = live and memo and live.step == memo["step"] and live.above is above and live.setup is setup
        history, journal = as_messages(messages), live if live and is_live else cls(memo, setup, above)
        start = 0 if journal.step is None else journal._read_messages.start_of_unread(history, journal.step)
        if start is None:
            removed = journal._read_messages.missing(journal.own_turns, history)
            journal, start = cls(None, setup, above), 0
            journal._words.keep_bans(removed)  # what was taken back grants nothing, but what it forbade still holds
        turn, journal.history, journal.prompt = journal._turn, history, None
        journal.read(history[start:], tools or {}, words, agents).messages = history
        if words is not None:
            journal._replace_words(words, is_new=journal._turn != turn)
        return journal

    @classmethod
    def of_request(cls, request: str, setup: Setup = _NO_SETUP) -> "Journal":
        """For a caller who has the user's words and no history."""
        journal = cls(setup=setup)
        journal._whole = False
        journal.hear(Turn(request))
        return journal

    # What the guards read

    @property
    def top(self) -> "Journal":
        """The journal of the outermost agent, which the user writes to."""
        return self.above.top if self.above else self

    @property
    def turns(self) -> list[Turn]:
        """What the user wrote, oldest first. A sub-agent's task is a model's writing, so it does not count."""
        return self._words.turns

    @property
    def own_turns(self) -> list[Turn]:
        """What this agent was asked, be it by the user or by another agent."""
        return self._words.own_turns

    @property
    def request(self) -> str | None:
        """The user's latest words."""
        return self.above.request if self.above else (latest := self._words.latest) and latest.text

    @property
    def turn(self) -> int:
        """How many times the user has written."""
        return self.above.turn if self.above else self._turn

    @property
    def is_whole(self) -> bool:
        """It has read all that the model was shown, from the start. If not, "never seen" proves nothing."""
        is_intact = self._whole and not self._sections.has_failed
        return is_intact and (self.above.is_whole if self.above else self._turn > 0)

    @property
    def has_seen_all(self) -> bool:
        """It is whole, and has seen the system prompt too, which a caller may leave out of a history."""
        return self.is_whole and "prompt" in self._read_messages

    def never_showed(self, identifier: str) -> bool:
        """The model cannot have got this id from anything that it was shown."""
        return self.values.is_complete and self.has_seen_all and not self.values.has_seen(identifier)

    @property
    def recent_calls(self) -> list[CallRecord]:
        """The latest calls since the user last wrote."""
        return self._recent.records()

    @property
    def files(self) -> KnownFiles:
        return self.section(KnownFiles)

    @property
    def repository(self) -> Repository:
        return self.section(Repository)

    @property
    def resources(self) -> Resources:
        return self.section(Resources)

    @property
    def latest_runs(self) -> LatestRuns:
        return self.section(LatestRuns)

    @property
    def values(self) -> KnownValues:
        return self.section(KnownValues)

    @property
    def effects(self) -> PastEffects:
        return self.section(PastEffects)

    @property
    def rows(self) -> int:
        """How many rows the last memo covers."""
        return sum(map(len, self._tables.saved.values()))

    @property
    def has_much_to_read(self) -> bool:
        """Catching up would stall an event loop."""
        return self._sections.size > _MUCH

    @property
    def can_wait(self) -> bool:
        """The sections need not hear what was read until a guard asks them."""
        return self.stays_in_memory and self._sections.size < _MOST_WAITING

    def section(self, kind: type[S]) -> S:
        return self._sections.get(kind)

    def catch_up(self) -> None:
        """Tell all the sections what was read. One that no guard asks does not pay for that in a short run."""
        self._sections.catch_up()

    # What is written down

    def memo(self, step: str, changes_only: bool = False, masked: bool = True) -> Memo:
        """Plain data, masked, that covers all the messages before the one stamped with ``step``."""
        if not self.can_wait:
            self.catch_up()
        self._recent.records()
        last_step, self.step = self.step, step
        before, changes = self._tables.saved, self._tables.save()
        tables, after = self._tables.saved, None
        if masked and not self.stays_in_memory:
            tables, after = memos.fit_to_store(changes, self.setup.masker), last_step if changes_only else None
            tables = tables if after else with_changes(before, tables)
        fields = {
            "after": after,
            "turn": self._turn,
            "calls": self.calls,
            "consent": dict(self.consent.calls),
            "nudged": list(self.nudged),
            "redos": self.redos,
            "forgot": self._tables.forgot,
            "backlog": self._sections.events and self._sections.backlog,
        }
        return {
            "format": memos.FORMAT,
            "step": step,
            "whole": self._whole and not self._sections.has_failed,
            "began": self.began,
            "tables": tables,
            **dict(filter(itemgetter(1), fields.items())),
        }

    def facts_to_report(self) -> dict[str, Rows]:
        """The rows that the agent above must learn, masked."""
        return self.setup.masker.data(self._sections.rows())  # type: ignore[no-any-return]

    # Reading

    def hear(self, turn: Turn) -> None:
        """The user wrote."""
        self._turn = number = self._turn + 1
        self._words.hear(turn, number)
        self._tell_of(turn)

    def expect(self, call_id: str | None, attempt: Attempt) -> None:
        """The guards have read this call. If it runs unchanged, it need not be read again."""
        self._judged[call_id] = attempt, dict(attempt.args)

    def show(self, text: str, name: str) -> None:
        """The model was shown text that is no user's word and no result. The same text by one name is read once."""
        if self._read_messages.note(name, text) and text:
            self._sections.tell(lambda section: section.model_was_shown(text))

    def show_prompt(self, prompt: Sequence[BaseMessage] | None) -> None:
        """The model was given these messages, which may hold more than the history. None if we could not see them."""
        self.prompt = prompt
        if prompt is None:
            self._whole = False
            return
        history, extra = self.messages, len(prompt) - len(self.messages)
        if history and extra >= 0 and prompt[extra] is history[0] and prompt[-1] is history[-1]:
            added = prompt[:extra]
        else:
            known = set(map(id, history))
            added = [message for message in prompt if message.type in ("system", "human") and id(message) not in known]
        self.show("\n".join(map(text_of, added)), "prompt")

    def count(self, reply: AIMessage) -> None:
        """Note the tokens of a reply, if there are limits."""
        if self.setup.totals is not None:
            key, turn = stamp_of(reply).get("step") or reply.id or os.urandom(8).hex(), self.turn
            tokens = reply.usage_metadata["total_tokens"] if reply.usage_metadata else 0
            self._sections.tell(lambda section: section.model_replied(key, tokens, turn))

    def _tell_of(self, turn: Turn) -> None:
        number = self._turn
        if self.above:
            self._sections.tell(lambda section: section.agent_said(turn.text), len(turn.text))
        else:
            self._sections.tell(lambda section: section.user_said(turn, number), len(turn.text))

    def read(
        self,
        messages: Sequence[BaseMessage],
        tools: Mapping[str, ToolSpec],
        words: str | None = None,
        agents: Collection[str] = (),
    ) -> "Journal":
        """Read messages that follow all that was read before."""
        self.messages = messages
        calls: dict[str | None, tuple[str, Any]] = {}
        batch, proposal, events = self._recent.last_batch, "", self._sections.events
        is_first = self.step is None
        known = {message.id for message in self.above.messages} - {None} if self.above and is_first else ()
        for message in messages:
            before, text = len(events), text_of(message)
            if isinstance(message, AIMessage):
                batch, proposal = batch + 1, text or proposal
                for call in (*message.tool_calls, *message.invalid_tool_calls):
                    calls[call["id"]] = call["name"] or "", call["args"]
                if text:
                    self._sections.tell(methodcaller("agent_said", text))
                self.count(message)
            elif isinstance(message, ToolMessage):
                self._whole &= message.tool_call_id in calls
                name, args = calls.get(message.tool_call_id, (message.name or "", {}))
                result = self._read_result(tools.get(name) or ToolSpec(name), args, message, batch)
                if exchange := exchange_in(result, message, proposal):
                    self._read_answer(*exchange)
                    proposal = ""
            elif is_from_us(message):
                self.redos += "nudge" not in stamp_of(message)
            elif not from_user(message) or message.name in agents:
                self._whole &= not is_first or message.additional_kwargs.get("lc_source") != "summarization"
                self.show(text, "prompt" if message.type == "system" else f"shown {message.id}")
            elif (message.id or "") not in self._read_messages:
                self._read_user(message, text, words, proposal)
                proposal = ""
            self._whole &= not has_media(message)
            if stamp := stamp_of(message):
                self._read_stamp(stamp)
            if message.id in known:  # the agent above has these facts already
                del events[before:]
        self._judged.clear()
        return self

    def _read_stamp(self, stamp: Stamp) -> None:
        self.consent.calls.update(stamp.get("consent", ()))
        if nudge := stamp.get("nudge"):
            self.nudged += [nudge] if isinstance(nudge, str) else nudge
        if reported := stamp.get("facts"):
            self._sections.take(reported)

    def _read_result(self, spec: ToolSpec, args: Any, message: ToolMessage, batch: int) -> Result:
        refusal = refusal_of(message)
        self.redos += refusal == "revise"
        if refusal == "held" or refusal == "rejected" or refusal == "returned":
            self.consent.note_refusal(call_key(spec.name, args), refusal, text_of(message))
        elif self.consent and not refusal and self.consent.of(key := call_key(spec.name, args)) == "released":
            self.consent.calls[key] = "used"
        output, stamp = output_of(message), stamp_of(message)
        args = stamp.get("ran") or (args if isinstance(args, dict) else {"arguments": args})
        outcome = outcome_of(message, output, spec.name, args)
        result = Result(spec, args, self.setup, output, outcome, self.turn, batch, message.id, stamp.get("snapshot"))
        judged, as_judged = self._judged.get(message.tool_call_id, (None, None))
        if judged and judged.spec is spec and as_judged == args and "action" in vars(judged):
            result.action = judged.action
        self.began = self.began if self.step is not None or self.above else 0.0
        self.calls += 1
        self._recent.add(self.calls, result)
        self._sections.tell(lambda section: section.call_ended(result), len(output))
        return result

    def _read_answer(self, question: str, answer: str) -> None:
        """The user answered through the call that has just ended. The turn goes on, with its limits and its steps."""
        turn, number = read_turn(answer, None, question, self._recent.endings()[:-1], self.consent), self.turn
        self._words.hear(turn, self._turn, self.calls)
        self._sections.tell(lambda section: section.user_said(turn, number))

    def _read_user(self, message: BaseMessage, text: str, words: str | None, proposal: str) -> None:
        turn = read_turn(text, words, proposal, self._recent.endings(), self.consent)
        if turn.text != text or words is not None:  # the app's envelope
            self._sections.tell(lambda section: section.model_was_shown(text))
        if words is None:
            self.hear(turn)
        else:
            self._turn += 1
            self._words.hear(turn._replace(text=words), self._turn)
        if message.id:
            self._read_messages.note(message.id, text)
        self._recent.clear()
        self.calls, self.nudged, self.redos = 0, [], 0

    def _replace_words(self, words: str, is_new: bool) -> None:
        latest = self._words.latest or Turn("")
        if is_new or latest.text != excerpt(words):
            self._turn = self._turn or 1
            self._words.forget()
            self._words.hear(turn := latest._replace(text=words), self._turn)
            self._tell_of(turn)
