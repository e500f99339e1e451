"""What the guards remember of a conversation.

It is read from the messages. A memo of it goes into the checkpoint at each model call, so that it outlives
summarising and trimming, and so that the next step reads only what is new.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from decision_guards.evidence.failures import failure_of
from decision_guards.evidence.progress.repetition import call_fingerprint, fingerprint, without_ids
from decision_guards.evidence.progress.waiting import gives_receipts
from decision_guards.evidence.request.answers import Turn, answer_to, is_proposal
from decision_guards.formats.messages import as_messages
from decision_guards.run.stamps import (
    FORMAT,
    HELD,
    MARK,
    NOT_RUN,
    REJECTED,
    call_key,
    from_user,
    is_critique,
    stamp_of,
)

__all__ = ["Conversation", "Step", "call_key"]

_STEPS = 60
_CLIP = 1000
_CONSENT = ("held", "released", "rejected", "used")
_Outcome = Literal["ok", "failed", "refused"]
_Result = tuple[str, Any, ToolMessage, int]


class Step(NamedTuple):
    """A call and its result."""

    tool: str
    args: dict[str, Any]
    """Long strings are clipped."""
    output: str
    """Clipped in the middle, and without our own notes."""
    outcome: _Outcome
    call: str
    """A fingerprint of the whole call."""
    result: str
    """A fingerprint of the whole result."""
    batch: int
    """Calls that the model made in one turn share a number."""


@dataclass
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    """All that the user wrote, oldest first. Everything below starts afresh whenever the user writes."""
    steps: list[Step] = field(default_factory=list)
    """The latest 60."""
    held: set[str] = field(default_factory=set)
    """The ``call_key`` of each call that waits for the user's yes."""
    released: set[str] = field(default_factory=set)
    """Approved, and not run yet."""
    used: set[str] = field(default_factory=set)
    """Approved, and run."""
    rejected: set[str] = field(default_factory=set)
    nudged: list[str] = field(default_factory=list)
    """The loop patterns that the model was nudged about."""
    redos: int = 0
    heard: dict[str, int] = field(default_factory=dict)
    """A checksum of each of the user's messages, by id."""

    @classmethod
    def of(
        cls,
        messages: Iterable[Any],
        memo: Mapping[str, Any] | None = None,
        *,
        words: str | None = None,
        agents: Collection[str] = (),
    ) -> "Conversation":
        """Read messages, going on from a memo if there is one.

        ``words`` stands in for the text of the user's messages. A human message named after one of ``agents`` is that
        agent's report, not the user's.
        """
        conversation, unread = _resume(as_messages(messages), memo)
        conversation._read(unread, words, agents)
        if words is not None:
            conversation.turns = [conversation.turns[-1]._replace(text=words) if conversation.turns else Turn(words)]
        return conversation

    def memo(self, step: str) -> dict[str, Any]:
        """Plain data that covers all the messages before the one stamped with ``step``."""
        consent = {name: sorted(getattr(self, name)) for name in _CONSENT}
        rows = {"turns": [[*turn[:-1], list(turn.done)] for turn in self.turns], "steps": list(map(list, self.steps))}
        return {**vars(self), **consent, **rows, "format": FORMAT, "step": step}

    def under(self, parent: "Conversation | None") -> "Conversation":
        """A sub-agent's task is a model's writing, so the conversation above it stays the one that authorises."""
        if parent is None:
            return self
        released, rejected = parent.released - self.used, parent.rejected | self.rejected
        return replace(self, turns=parent.turns, released=released, rejected=rejected)

    @property
    def consent(self) -> dict[str, str]:
        """What a parent agent must learn from this run, as ``note`` takes it."""
        return {key: state for state in ("held", "used", "rejected") for key in getattr(self, state)}

    def note(self, consent: Mapping[str, str]) -> None:
        for key, state in consent.items():
            self.held.discard(key)
            self.released.discard(key)
            getattr(self, state).add(key)

    def _read(self, messages: Sequence[BaseMessage], words: str | None, agents: Collection[str]) -> None:
        calls: dict[str | None, tuple[str, Any]] = {}
        results: list[_Result] = []
        batch, proposal = self.steps[-1].batch if self.steps else 0, ""
        for message in messages:
            if isinstance(message, AIMessage):
                batch, proposal = batch + 1, message.text or proposal
                made: list[Any] = [*message.tool_calls, *message.invalid_tool_calls]
                calls.update((call["id"], (call["name"] or "", call["args"])) for call in made)
            elif isinstance(message, ToolMessage):
                tool, args = calls.get(message.tool_call_id, (message.name or "", {}))
                results.append((tool, args, message, batch))
                self._answered(tool, args, message)
            elif is_critique(message):
                self.redos += 1
            elif from_user(message) and message.name not in agents and message.id not in self.heard:
                self._hear(message, words, proposal, results)
                results, proposal = [], ""
            self._read_stamp(stamp_of(message))
        self.steps = [*self.steps, *(_step(*result) for result in results[-_STEPS:])][-_STEPS:]

    def _read_stamp(self, stamp: Mapping[str, Any]) -> None:
        self.note(stamp.get("consent", {}))
        if "nudge" in stamp:
            self.nudged = [*self.nudged, stamp["nudge"]]

    def _answered(self, tool: str, args: Any, message: ToolMessage) -> None:
        text = message.content if isinstance(message.content, str) else message.text
        if text.startswith((HELD, REJECTED)):
            self.note({call_key(tool, args): "held" if text.startswith(HELD) else "rejected"})
        elif self.released and not text.startswith(NOT_RUN) and (key := call_key(tool, args)) in self.released:
            self.note({key: "used"})

    def _hear(self, message: BaseMessage, words: str | None, proposal: str, results: list[_Result]) -> None:
        """The steps start afresh here, so the ``results`` that came since the last of them get no fingerprints."""
        ended = [(step.tool, step.args, step.outcome) for step in self.steps]
        ended += [(tool, _clip(args), _outcome(result, _text(result))) for tool, args, result, _ in results[-_STEPS:]]
        ended = ended[-_STEPS:]
        answer, held = None, str([call[:2] for call in ended]) if self.held else ""
        if proposal or self.held:
            answer = answer_to(proposal, words or "", held) or answer_to(proposal, message.text, held)
        # A yes to held calls releases just those, whatever else the agent's message spoke of.
        accepts = answer == "yes" and not self.held and is_proposal(proposal)
        accepted, declined = str(proposal) if accepts else "", str(proposal) if answer == "no" else ""
        done = tuple(dict.fromkeys(tool for tool, _, outcome in ended if outcome == "ok"))
        self.turns = [*self.turns, Turn(str(message.text), accepted, declined, done)]
        self.heard = {**self.heard, message.id: _checksum(message)} if message.id else self.heard
        self.released = self.held if answer == "yes" else set()
        self.rejected = self.held if answer == "no" else set()
        self.held, self.used, self.steps, self.nudged, self.redos = set(), set(), [], [], 0


def _resume(messages: list[BaseMessage], memo: Mapping[str, Any] | None) -> tuple[Conversation, list[BaseMessage]]:
    """What the memo holds, and the messages that came after it."""
    if not memo:
        return Conversation(), messages
    if memo["format"] > FORMAT:
        raise ValueError(f"This checkpoint has a memo of format {memo['format']}. Upgrade decision-guards to read it.")
    start, rewound = 0, False
    for index in reversed(range(len(messages))):
        step = stamp_of(messages[index]).get("step")
        if step == memo["step"]:
            start, rewound = index, False
            break
        rewound = rewound or step is not None
    heard = memo["heard"]
    edited = any(m.id in heard and heard[m.id] != _checksum(m) for m in messages if m.type == "human")
    if rewound or edited:  # Trimming only drops the oldest messages. Here something that was said was taken back.
        return Conversation(), messages
    conversation = Conversation(
        turns=[Turn._make((*said, tuple(done))) for *said, done in memo["turns"]],
        steps=list(map(Step._make, memo["steps"])),
        **{name: set(memo[name]) for name in _CONSENT},  # type: ignore[arg-type]
        **{name: memo[name] for name in ("nudged", "redos", "heard")},
    )
    return conversation, messages[start:]


def _checksum(message: BaseMessage) -> int:
    return zlib.crc32((message.content if isinstance(message.content, str) else message.text).encode(errors="replace"))


def _step(tool: str, args: Any, message: ToolMessage, batch: int) -> Step:
    args = args if isinstance(args, dict) else {"arguments": args}
    text = _text(message)
    outcome = _outcome(message, text)
    is_receipt = outcome == "ok" and args and len(text) <= _CLIP and gives_receipts(tool)
    result = fingerprint(without_ids(text) if is_receipt else text)
    return Step(tool, _clip(args), _clip(text), outcome, call_fingerprint(tool, args), result, batch)


def _text(message: ToolMessage) -> str:
    whole = message.content
    if not isinstance(whole, str):  # a picture that changes is progress too
        whole = "\n".join(block.get("text", str(block)) if isinstance(block, dict) else block for block in whole)
    return whole.partition(f"\n{MARK} ")[0].rstrip()


def _outcome(message: ToolMessage, text: str) -> _Outcome:
    if text.startswith(NOT_RUN):
        return "refused"
    return "failed" if message.status == "error" or failure_of(text) != "no_failure" else "ok"


def _clip(value: Any, depth: int = 6) -> Any:
    if isinstance(value, str):
        if len(value) <= _CLIP:
            return str(value)
        # Cut at white space, so that no piece of a credential is left that a masker would no longer know.
        head, tail = value[: _CLIP // 2].rsplit(None, 1), value[-_CLIP // 2 :].split(None, 1)
        return f"{''.join(head[:-1])} … {''.join(tail[1:])}"
    if isinstance(value, dict) and depth:
        return {key: _clip(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [_clip(item, depth - 1) for item in value[:50]]
    return value if value is None or isinstance(value, int | float) else "…"
