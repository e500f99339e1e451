"""The latest calls since the user last wrote, each with its result, small enough to keep."""

import logging
import re
from collections import deque
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeAlias

from langchain_core.messages import ToolMessage

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.failures.diagnosis import error_of, was_called_off
from decision_guards.evidence.progress.novelty import sample_of_lines
from decision_guards.evidence.progress.repetition import call_fingerprint, fingerprint, without_ids
from decision_guards.evidence.readings import Effect
from decision_guards.evidence.replies.work import verbs_of
from decision_guards.run.sections import Outcome, Result
from decision_guards.run.stamps import MARK, digest, refusal_of
from decision_guards.run.tables import Tables

logger = logging.getLogger("decision_guards")

RECENT_CALLS = 60
"""How many are kept."""

_CLIP = 1000
_NUMBER = re.compile(r"(?<![\w/.])L?\d")  # on its own, and not within a name

Kind: TypeAlias = Literal["tool", "code", "file", "click", "message"]
"""A call runs ``code``, writes a ``file``, is a ``click`` or a key in a page, sends a ``message``, or is another."""


class CallRecord(NamedTuple):
    """A call and its result."""

    tool: str
    args: dict[str, Any]
    """Long strings are clipped."""
    output: str
    """Clipped in the middle, and without our own notes."""
    outcome: Outcome
    call: str
    """A fingerprint of the whole call."""
    result: str
    """A fingerprint of the whole result."""
    batch: int
    """Calls that the model made in one reply share a number."""
    effect: Effect | None = None
    """None if nothing shows it."""
    kind: Kind = "tool"
    verbs: tuple[str, ...] = ()
    """The words that name what it does: those of the tool's name, or the first of each command."""
    subjects: tuple[str, ...] = ()
    """What it is about, in lower case: its ids, recipients, paths and other short values. For a page, a
    digest of what it is a page of."""
    amounts: tuple[float, ...] = ()
    lines: str = ""
    """A sample of the lines that a read of a part showed."""


class RecentCalls:
    """Fingerprints take time, so a result becomes a record only when it is asked for or saved."""

    def __init__(self, tables: Tables) -> None:
        self._table = tables.open("steps", CallRecord, RECENT_CALLS, inherits=False)
        self._records = self._table.values()
        self._new: deque[tuple[int, Result]] = deque(maxlen=RECENT_CALLS)

    def add(self, number: int, result: Result) -> None:
        self._new.append((number, result))

    def records(self) -> list[CallRecord]:
        """Oldest first."""
        while self._new:
            number, result = self._new.popleft()
            self._table.put(str(number), record := record_of(result))
            self._records = [*self._records[1 - RECENT_CALLS :], record]
        return self._records

    @property
    def last_batch(self) -> int:
        return self._new[-1][1].batch if self._new else self._records[-1].batch if self._records else 0

    def endings(self) -> list[tuple[str, Any, Outcome]]:
        """The tool, the arguments and the outcome of each."""
        new = ((result.spec.name, clipped(result.args), result.outcome) for _, result in self._new)
        return [*((one.tool, one.args, one.outcome) for one in self._records), *new][-RECENT_CALLS:]

    def clear(self) -> None:
        self._table.clear()
        self._new.clear()
        self._records = []


def record_of(result: Result) -> CallRecord:
    """What is kept of a call, from its result and its action."""
    tool, args, text = result.spec.name, result.args, result.output
    short, details, has_new_id = clipped(args), {}, False
    try:
        details, has_new_id = _details(result, result.action, short), _confirms_a_new_thing(result, result.action)
    except Exception:  # a reader's fault must not end the run
        logger.exception("The journal could not read a call to %s. Its effect counts as unknown.", tool)
    steady = without_ids(text) if has_new_id else _without_page_number(text, args)
    digests = call_fingerprint(tool, args), fingerprint(steady)
    return CallRecord(tool, short, clipped(text), result.outcome, *digests, result.batch, **details)


def _without_page_number(text: str, args: dict[str, Any]) -> str:
    """A result that only echoes another page's number is the same result."""
    for name in args.keys() & {"page", "offset"}:
        text = re.sub(rf"{name}\W{{1,4}}\d+", "", text)
    return text


def _confirms_a_new_thing(result: Result, action: Action) -> bool:
    """It tells of something that was made. The new id in each such result is no progress."""
    makes = action.effect in ("send", "spend") or (action.profile.act == "create" and action.effect != "read")
    is_short = result.outcome == "ok" and len(result.output) <= _CLIP
    return makes and is_short and bool(result.args) and not action.payloads


def _details(result: Result, action: Action, args: dict[str, Any]) -> dict[str, Any]:
    """The fields of a record that come from its action."""
    text, kind = result.output, _kind_of(action)
    if action.effect == "read" and result.outcome == "ok":
        if len(text) <= 200 or not _NUMBER.search(str(args)):  # it is no page of something longer
            return {"effect": "read", "kind": kind}
        named = [use.path for use in action.files] or [one for one in args.values() if isinstance(one, str)]
        return {"effect": "read", "kind": kind, "subjects": (digest(named)[:8],), "lines": sample_of_lines(text)}
    subjects = action.writes[:8]
    if kind != "file":
        short = (str(field.value) for field in action.fields if field.role != "prose" and _is_short(str(field.value)))
        subjects = list(islice((value for value in short if kind == "click" or len(value) > 3), 8))
    return {
        "effect": None if action.is_guess else action.effect,
        "kind": kind,
        "verbs": verbs_of(action),
        "subjects": tuple(value.lower() for value in subjects if len(value) <= _CLIP),
        "amounts": tuple(money.value for money in action.amounts[:5]),
    }


def _is_short(value: str) -> bool:
    return len(value) < 60 and len(value.split()) < 4


def _kind_of(action: Action) -> Kind:
    if action.payloads:
        return "code"
    if action.writes:
        return "file"
    if action.is_click or action.profile.act == "move_about":
        return "click"
    is_voice = action.routine and action.effect is None and "message" in action.tool.lower()
    return "message" if action.effect == "send" or is_voice else "tool"


def output_of(message: ToolMessage) -> str:
    """The result as text, without our notes. Other blocks are spelt out, since a picture that changes is progress."""
    whole = message.content
    if not isinstance(whole, str):
        whole = "\n".join(
            str(block.get("text") or block.get("output") or block) if isinstance(block, dict) else block
            for block in whole
        )
    return whole.partition(f"\n{MARK} ")[0].rstrip()


def outcome_of(message: ToolMessage, output: str, tool: str = "", args: Any = None) -> Outcome:
    """How a call ended."""
    if refusal_of(message) or (message.status == "error" and was_called_off(output)):
        return "refused"
    return "failed" if message.status == "error" or error_of(output, tool, args) is not None else "ok"


def clipped(value: Any, depth: int = 6) -> Any:
    """Plain data of a bounded size."""
    if isinstance(value, str):
        if len(value) <= _CLIP:
            return str(value)
        # Cut at white space, so that no piece of a credential is left that a masker would no longer know.
        head, tail = value[: _CLIP // 2].rsplit(None, 1), value[-_CLIP // 2 :].split(None, 1)
        return f"{''.join(head[:-1])} … {''.join(tail[1:])}"
    if isinstance(value, dict) and depth:
        return {str(key): clipped(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [clipped(item, depth - 1) for item in value[:50]]
    if isinstance(value, int) and value.bit_length() > 63:  # a checkpoint cannot hold it
        return "…"
    return value if value is None or isinstance(value, int | float) else "…"
