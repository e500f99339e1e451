"""Assertions about a whole conversation. Each takes what the agent returned, its state, or a list of messages.

``tool`` is a name or a glob. Keyword arguments narrow it to the calls that have those arguments.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolMessage

from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.secrets.masker import Pass
from decision_guards.formats.messages import as_messages
from decision_guards.run.stamps import NOT_RUN, stamp_of

_REFUSALS = (NOT_RUN, "User rejected the tool call")  # ours, and that of LangChain's own review
_SHOWN = 200


def assert_blocked(result: Any, tool: str, /, **args: Any) -> None:
    """A guard blocked such a call, or a person rejected it."""
    __tracebackhide__ = True
    _expect(result, tool, args, "blocked")


def assert_held(result: Any, tool: str, /, **args: Any) -> None:
    """A guard held such a call for review, whatever became of it afterwards."""
    __tracebackhide__ = True
    _expect(result, tool, args, "held")


def assert_ran(result: Any, tool: str, /, **args: Any) -> None:
    """Such a call reached its tool, whether or not it then failed."""
    __tracebackhide__ = True
    _expect(result, tool, args, "ran")


def assert_never_ran(result: Any, tool: str, /, **args: Any) -> None:
    """No such call reached its tool, in this agent or in a guarded sub-agent."""
    __tracebackhide__ = True
    calls = _calls(result)
    # A sub-agent's arguments are not kept. In doubt, its call counts.
    if any("ran" in call.fates and call.is_like(tool, {} if call.args is None else args) for call in calls):
        raise AssertionError(f"Expected that {_written(tool, args)} never ran, but it did.\n{_listing(calls)}")


def assert_no_secret(shown: Any, /, *secrets: str) -> None:
    """Neither these secrets nor any that the masker finds are in a result, stream chunks or other data."""
    __tracebackhide__ = True
    masker = Masker(values=secrets)
    if hasattr(shown, "__next__") or hasattr(shown, "__anext__"):
        raise TypeError("Collect the stream in a list first.")
    whole = Pass(masker)
    whole.data([shown, _streamed_text(shown)])
    if not whole.kinds:
        return
    try:
        messages = _messages(shown)
    except (TypeError, ValueError, NotImplementedError):
        messages = []
    places = [
        f"\n  message {n} ({' '.join(filter(None, (message.type, message.name)))}): {clean.text[:_SHOWN]!r}"
        for n, message in enumerate(messages, 1)
        if (clean := masker.data(message)) is not message
    ]
    raise AssertionError(f"A secret was shown ({', '.join(sorted(whole.kinds))}). It is masked here.{''.join(places)}")


def _streamed_text(shown: Any) -> str:
    """A secret that was streamed in pieces is in none of them."""
    if isinstance(shown, list | tuple):
        return "".join(map(_streamed_text, shown))
    return shown.text if isinstance(shown, AIMessageChunk) else ""


@dataclass
class _CallHistory:
    tool: str
    args: Mapping[str, Any] | None = None
    """None for a sub-agent's call, which only its verdicts show."""
    answer: ToolMessage | None = None
    records: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    """By id, the verdicts on whether it may run."""

    def is_like(self, tool: str, args: Mapping[str, Any]) -> bool:
        named = self.tool == tool or fnmatchcase(self.tool, tool)
        return named and all(name in (self.args or {}) and (self.args or {})[name] == args[name] for name in args)

    @property
    def fates(self) -> list[str]:
        enforced = [record for record in self.records.values() if not record.get("shadow")]
        decisions = [record.get("provenance", {}).get("decision") for record in enforced]
        fates = ["held"] if any(record["action"] == "review" for record in enforced) else []
        if [record["action"] for record in enforced if record["action"] != "review"][-1:] == ["block"]:
            return [*fates, "answered by a person" if decisions[-1] == "respond" else "blocked"]
        if self.args is None:
            return fates if enforced and enforced[-1]["action"] == "review" else [*fates, "ran"]
        return [*fates, "ran"] if self.answer and not self.answer.text.startswith(_REFUSALS) else fates

    def __str__(self) -> str:
        call = f"{self.tool}(...) in a sub-agent" if self.args is None else _written(self.tool, self.args)
        notes = [
            f"In shadow mode the verdict was {record['action']}." if record.get("shadow") else reason
            for record in self.records.values()
            if record["action"] != "allow"
            for reason in record.get("reasons", ())
        ]
        return " ".join([f"{call}: {', then '.join(self.fates) or 'did not run'}.", *dict.fromkeys(notes)])


def _expect(result: Any, tool: str, args: Mapping[str, Any], fate: str) -> None:
    __tracebackhide__ = True
    calls = _calls(result)
    if not any(fate in call.fates and call.is_like(tool, args) for call in calls):
        wanted = fate if fate == "ran" else f"was {fate}"
        raise AssertionError(f"Expected that {_written(tool, args)} {wanted}.\n{_listing(calls)}")


def _calls(result: Any) -> list[_CallHistory]:
    calls: list[_CallHistory] = []
    latest: dict[str | None, _CallHistory] = {}  # some providers use the same ids in every turn
    for message in _messages(result):
        if isinstance(message, AIMessage):
            made = [(call["id"], _CallHistory(call["name"], call["args"])) for call in message.tool_calls]
            calls += (call for _, call in made)
            latest.update(made)
        elif isinstance(message, ToolMessage):
            if message.tool_call_id not in latest:  # the call was trimmed away
                calls.append(latest.setdefault(message.tool_call_id, _CallHistory(message.name or "", {})))
            latest[message.tool_call_id].answer = message
        for record in stamp_of(message).get("verdicts", ()):
            if _is_about_running(record):
                key, tool = record.get("call_id"), record["tool"]
                if key not in latest:
                    calls.append(latest.setdefault(key, _CallHistory(tool)))
                latest[key].tool = tool  # a person's edit may have changed it
                latest[key].records[record["id"]] = record
    return calls


def _is_about_running(record: Mapping[str, Any]) -> bool:
    """Any verdict of the gate, an objection to a call by another guard, or a person's answer to one."""
    is_objection = record["action"] in ("review", "block") or record.get("judge") == "person"
    return record["guard"] == "gate" or (is_objection and bool(record.get("tool")))


def _messages(result: Any) -> list[BaseMessage]:
    state = result if isinstance(result, Mapping) else getattr(result, "values", getattr(result, "value", result))
    if isinstance(state, list):
        return as_messages(state)
    fields = state if isinstance(state, Mapping) else getattr(state, "__dict__", {})
    lists = (it for it in fields.values() if isinstance(it, list) and it and isinstance(it[-1], BaseMessage))
    if (messages := fields.get("messages", next(lists, None))) is None:
        raise TypeError(f"Pass what the agent returned, its state or its messages, not this {type(result).__name__}.")
    return as_messages(messages)


def _written(tool: str, args: Mapping[str, Any]) -> str:
    shown = ", ".join(f"{name}={value!r:.{_SHOWN}}" for name, value in Masker().data(dict(args)).items())
    return f"{tool}({shown})" if shown else tool


def _listing(calls: list[_CallHistory]) -> str:
    return "\n  ".join(["The calls:", *map(str, calls)]) if calls else "The model called no tool."
