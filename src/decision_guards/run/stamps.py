"""The marks that the guards leave on messages, and reading them back.

A stamp is plain JSON under ``response_metadata["decision_guards"]``: checkpoints keep it, providers never get it.
Text for the model starts with ``MARK``, so it is recognised even in a history that has lost its stamps.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar

from langchain_core.messages import BaseMessage

from decision_guards.errors import check_version
from decision_guards.formats.messages import STAMP_KEY, as_messages, text_of
from decision_guards.formats.provider_calls import is_call_output
from decision_guards.run.snapshot import Snapshot
from decision_guards.verdict import Verdict

KEY = STAMP_KEY
FORMAT = 2
MARK = "[decision-guards]"
NOT_RUN = f"{MARK} Not run"
HELD = f"{NOT_RUN}: this call needs the user's approval."
REJECTED = f"{NOT_RUN}: this call was rejected."
RETURNED = f"{NOT_RUN}: correct this call first."
REVISE = f"{NOT_RUN}: this answer was sent back."
FOR_STAFF = f"{NOT_RUN}: this call needs the approval of staff."
BLOCKED = f"{NOT_RUN}: this call is blocked."

Refusal: TypeAlias = Literal["held", "for_staff", "rejected", "returned", "revise", "blocked", "broken"]
"""Why a call did not run. It is ``held`` for a yes or ``for_staff``, ``rejected`` by a person, ``returned`` to the
model to be corrected, a final answer to ``revise``, ``blocked`` for good, or ``broken`` beyond repair."""
OPENINGS: dict[str, Refusal] = {
    HELD: "held",
    FOR_STAFF: "for_staff",
    REJECTED: "rejected",
    RETURNED: "returned",
    REVISE: "revise",
    BLOCKED: "blocked",
    NOT_RUN: "broken",
}


class Stamp(TypedDict, total=False):
    format: int
    verdicts: list[dict[str, Any]]
    consent: dict[str, Any]
    """The standing of calls that the messages do not show, by call key."""
    facts: dict[str, Any]
    """What a sub-agent added to its journal."""
    nudge: list[str] | str
    """What the model was nudged about. Format 1 has one pattern."""

    # On a reply
    step: str
    """Names the turn. The memo of this step covers all the messages before the reply."""
    memo: Mapping[str, Any] | None
    """That memo, in a graph that has no channel for it."""
    calls: dict[str, dict[str, Any]]
    """The state of each call."""
    cases: dict[str, dict[str, Any]]
    """The same, in format 1."""
    fanned_out: list[str | None]
    """The ids of the calls that were each sent to a task of their own."""
    node: str
    """The node that made it, in a graph built by hand."""
    critique: str
    stop: str

    # On a result
    refusal: Refusal
    ran: dict[str, Any]
    """The arguments that really ran, masked, if a person or middleware changed the model's."""
    snapshot: Snapshot
    again: bool
    """The tool would have ended the run, but it failed or was refused."""

    # On a human message
    by_tool: bool
    """A tool wrote it, so these are not the user's words."""


_NO_STAMP, _BLANK = Stamp(), Stamp(format=FORMAT)

M = TypeVar("M", bound=BaseMessage)
_CAPTIONS = ("description", "explanation", "justification")
_CANONICAL = json.JSONEncoder(sort_keys=True, default=repr)


def digest(*parts: Any) -> str:
    try:
        text = _CANONICAL.encode(parts)
    except (TypeError, ValueError):  # keys that cannot be sorted
        text = ascii(parts)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def call_key(tool: str, args: Any) -> str:
    """The same for the same call, whatever its id, and however the model captions a command."""
    if isinstance(args, dict) and "command" in args:
        args = {name: value for name, value in args.items() if name not in _CAPTIONS}
    return digest(tool, args)


def stamp_of(message: BaseMessage) -> Stamp:
    stamp: Stamp = message.response_metadata.get(KEY) or _NO_STAMP
    if stamp and stamp.get("format", FORMAT) > FORMAT:
        check_version("A message's stamp", stamp["format"], FORMAT)
    return stamp


def stamped(message: M, verdicts: Sequence[Mapping[str, Any]] = (), **fields: Any) -> M:
    """The message with these verdicts added and these fields set, as a copy. An empty field is taken out."""
    if not verdicts and not fields:
        return message
    old = stamp_of(message)
    fields = {**old, **fields, "verdicts": [*old.get("verdicts", ()), *verdicts], "format": FORMAT}
    stamp = dict(filter(itemgetter(1), fields.items()))
    if stamp == (old or _BLANK):
        return message
    return message.model_copy(update={"response_metadata": {**message.response_metadata, KEY: stamp}})


def refusal_of(message: BaseMessage) -> Refusal | None:
    """Why the call that this message answers did not run. None if it ran. Only a plain history needs the text."""
    if refusal := stamp_of(message).get("refusal"):
        return refusal
    text = text_of(message)
    return next(OPENINGS[o] for o in OPENINGS if text.startswith(o)) if text.startswith(NOT_RUN) else None


def naming_findings(ids: Iterable[str]) -> str:
    """The end of a refusal. It is text, so that a yes covers just these findings in a history with no stamps too."""
    return f" (Checks: {named})" if (named := ", ".join(dict.fromkeys(ids))) else ""


def findings_named_in(refusal: str) -> list[str]:
    """The ids that ``naming_findings`` was given."""
    _, opening, named = refusal.partition(f"\n{MARK} ")[0].rstrip().rpartition(" (Checks: ")
    return named.removesuffix(")").split(", ") if opening else []


def is_from_us(message: BaseMessage) -> bool:
    """It is a critique or a nudge, in the form of a human message."""
    return message.type == "human" and isinstance(message.content, str) and message.content.startswith(MARK)


def from_user(message: BaseMessage) -> bool:
    """Summaries, skills and critiques are human messages too. LangChain marks such messages with ``lc_source``."""
    if message.type != "human" or "lc_source" in message.additional_kwargs:
        return False
    if isinstance(message.content, list) and message.content and all(map(is_call_output, message.content)):
        return False
    return not is_from_us(message) and "by_tool" not in stamp_of(message)


def _since_user(result: Any) -> list[BaseMessage]:
    for wrapper in ("values", "value"):  # a state snapshot, or the output of invoke(version="v2")
        if not isinstance(result, Mapping) and not hasattr(result, "messages"):
            result = getattr(result, wrapper, result)
    if isinstance(result, list):
        messages = result
    else:
        fields = result if isinstance(result, Mapping) else getattr(result, "__dict__", {})
        lists = [v for v in fields.values() if isinstance(v, list) and v and isinstance(v[-1], BaseMessage)]
        if not lists and "messages" not in fields:
            raise TypeError("Pass what the agent returned, its state or a list of messages; this holds no messages.")
        messages = fields.get("messages") or next(iter(lists), [])
    messages = as_messages(messages)
    start = next((i for i in reversed(range(len(messages))) if from_user(messages[i])), 0)
    return messages[start:]


def records(result: Any) -> list[Mapping[str, Any]]:
    found = (record for message in _since_user(result) for record in stamp_of(message).get("verdicts", ()))
    return sorted({record["id"]: record for record in found}.values(), key=lambda record: record["at"])


def verdicts(result: Any) -> list[Verdict]:
    """What the guards decided since the user last wrote, oldest first."""
    return [Verdict.from_record(record) for record in records(result)]


def stop_reason(result: Any) -> str | None:
    """Why a guard ended the run, or None if none did."""
    replies = [message for message in _since_user(result) if message.type == "ai"]
    return stamp_of(replies[-1]).get("stop") if replies else None
